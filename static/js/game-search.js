/* Filters a list of games as its search box is typed in. Without this, the form asks the site. */
const plain = (text) => text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replace(/[^\p{L}\p{N}]/gu, " ");

for (const list of document.querySelectorAll("[data-game-list]")) {
  const box = list.querySelector("input[type=search]");
  // A list that the site has already filtered lacks the other games.
  if (box.defaultValue) continue;
  const folds = [...list.querySelectorAll("details")];
  box.addEventListener("input", () => {
    const wanted = plain(box.value).split(" ").filter(Boolean);
    for (const game of list.querySelectorAll("[data-words]")) {
      game.hidden = !wanted.every((word) => game.dataset.words.includes(word));
    }
    for (const part of [...list.querySelectorAll("[data-game-group]"), list.querySelector("[data-no-game]")]) {
      const isForNone = "noGame" in part.dataset;
      const hasGames = Boolean((isForNone ? list : part).querySelector("[data-words]:not([hidden])"));
      part.hidden = hasGames === isForNone;
    }
    for (const part of list.querySelectorAll("[data-not-a-game]")) part.hidden = wanted.length > 0;
    for (const fold of folds) fold.open = wanted.length > 0;
  });
}
