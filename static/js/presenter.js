/* Presenter mode: plays the playlist's replays one after another, and reveals rounds without leaving full screen. */
import { element } from "./player/elements.js";

const BETWEEN_MS = 4000;
const LONGEST_SECONDS = 60;

const screen = document.querySelector("[data-screen]");
const playlist = document.querySelector('[data-live="playlist"]');
const refusal = document.querySelector("[data-refusal]");
const shown = new Set();
let scene, timer;

const items = () => [...playlist.querySelectorAll("li[data-src]")];

function playNext() {
  clearTimeout(timer);
  if (items().every((item) => shown.has(item.dataset.key))) shown.clear();
  const item = items().find((each) => !shown.has(each.dataset.key));
  scene = item?.dataset.scene;
  if (!item) return screen.replaceChildren();
  const { key, src, hues, viewer } = item.dataset;
  shown.add(key);
  const player = element("replay-player", { src, hues, autoplay: "", seconds: LONGEST_SECONDS, ...(viewer && { viewer }) });
  const caption = element("div", { class: "presenter-caption" }, ...[...item.children].map((child) => child.cloneNode(true)));
  screen.replaceChildren(caption, player);
}

screen.addEventListener("ended", () => {
  clearTimeout(timer);
  timer = setTimeout(playNext, BETWEEN_MS);
});
// A new result waits its turn. A new stage or a revealed round is what the room is waiting for.
playlist.addEventListener("live", () => items()[0]?.dataset.scene !== scene && playNext());
document.querySelector("[data-skip]").addEventListener("click", playNext);

const fullScreen = document.querySelector("[data-full-screen]");
fullScreen.hidden = !document.fullscreenEnabled;
fullScreen.addEventListener("click", () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()));

document.addEventListener("submit", async (event) => {
  if (!event.target.matches("[data-release]")) return;
  event.preventDefault();
  try {
    const response = await fetch(event.target.action, { method: "POST", body: new FormData(event.target) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const accepted = response.ok && page.querySelector("[data-screen]");
    refusal.textContent = page.querySelector(".notice.error")?.textContent ?? (accepted ? "" : "Not revealed. Sign in again.");
  } catch {
    refusal.textContent = "Not revealed: the site cannot be reached.";
  }
});

playNext();
