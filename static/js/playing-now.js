/* The overview's "Playing now": shows the board of the first match on its list, and of another when that has ended. */
import { element } from "./player/elements.js";
import { playerFor } from "./player/tags.js";

const BETWEEN_MS = 2500;
const MAX_SECONDS = 20;
let isBusy = false;
let last;

function showNext() {
  const screen = document.querySelector("[data-playing-now]");
  // A board costs the site another socket and a replay for each match, which is too much for a crowd.
  if (document.querySelector("[data-crowded]")) return screen?.replaceChildren();
  if (!screen || (isBusy && screen.firstChild)) return;
  const item = [...document.querySelectorAll("#running [data-player-live]")].find(({ dataset }) => dataset.key !== last);
  isBusy = Boolean(item);
  if (!item) return;
  last = item.dataset.key;
  const link = element("a", { href: item.dataset.playerPage, class: "small" }, "Open this match");
  screen.replaceChildren(playerFor(item, { autoplay: "", seconds: MAX_SECONDS }), link);
}

document.addEventListener("live", showNext);
document.addEventListener("ended", ({ target }) => {
  if (!target.closest("[data-playing-now]")) return;
  setTimeout(() => {
    if (!target.isConnected || target.player?.clock.playing) return;
    isBusy = false;
    showNext();
  }, BETWEEN_MS);
});
showNext();
