// Plays any legal action. Make choose() cleverer.
const readline = require("node:readline");

/** `turn` has seat, observation, legal and seconds, and history if nothing is hidden. */
function choose(turn) {
  return turn.legal[Math.floor(Math.random() * turn.legal.length)].id;
}

readline.createInterface({ input: process.stdin }).on("line", (line) => console.log(choose(JSON.parse(line))));
