// Draw over your bot's replay, in the board's x and y. Only you and the organisers see it.
//   const draw = require("./draw.js");
//   draw.line([[0, 0], [3, 4]], { arrow: true, color: "red" });
// A style has any of color, opacity, fill, arrow, dashed and turns.

const send = (drawing) => console.error(`@draw ${JSON.stringify(drawing)}`);

module.exports = {
  line: (points, style) => send({ line: points, ...style }),
  circle: (centre, radius, style) => send({ circle: centre, radius, ...style }),
  cell: (point, style) => send({ cell: point, ...style }),
  /** Without `at`, it is shown under the board. */
  text: (words, at, style) => send({ text: String(words), at, ...style }),
  /** Each name gets a curve: numbers({ score: 0.4 }). */
  numbers: (values) => send({ numbers: values }),
};
