/* Presenter mode: plays the playlist's replays one after another, and reveals rounds without leaving full screen. */
import { element } from "./player/elements.js";

const BETWEEN_MS = 4000;
const MAX_SECONDS = 60;

const screen = document.querySelector("[data-screen]");
const playlist = document.querySelector('[data-live="playlist"]');
const refusal = document.querySelector("[data-refusal]");
const table = document.querySelector('[data-live="table"]');
const shown = new Set();
let scene, timer;

const items = () => [...playlist.querySelectorAll("li[data-src]")];

function keepInSuspense(wanted) {
  table.toggleAttribute("data-frozen", wanted);
  document.querySelector("[data-suspense-note]").textContent = wanted ? "The score follows when this game ends." : "";
  if (!wanted) table.dispatchEvent(new Event("thaw", { bubbles: true }));
}

function playNext() {
  clearTimeout(timer);
  keepInSuspense(false);
  if (items().every((item) => shown.has(item.dataset.key))) shown.clear();
  const item = items().find((each) => !shown.has(each.dataset.key));
  scene = item?.dataset.scene;
  if (!item) return screen.replaceChildren();
  const { key, src, hues, viewer } = item.dataset;
  shown.add(key);
  const player = element("replay-player", { src, hues, autoplay: "always", seconds: MAX_SECONDS, ...(viewer && { viewer }) });
  const caption = element("div", { class: "presenter-caption" }, ...[...item.children].map((child) => child.cloneNode(true)));
  screen.replaceChildren(caption, player);
}

screen.addEventListener("turn", ({ target, detail }) => detail.turn === target.player?.clock.last && keepInSuspense(false));
screen.addEventListener("ended", () => {
  keepInSuspense(false);
  clearTimeout(timer);
  timer = setTimeout(playNext, BETWEEN_MS);
});
// A new result waits its turn. A new stage or a revealed round is what the room is waiting for.
playlist.addEventListener("live", () => {
  const [first] = items();
  if (first?.dataset.scene === scene) return;
  playNext();
  keepInSuspense(Boolean(first?.hasAttribute("data-suspense")));
});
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

// Nobody touches the projector's computer for minutes on end. The lock lapses whenever the tab is hidden.
const stayAwake = () => document.hidden || navigator.wakeLock?.request().catch(() => {});
document.addEventListener("visibilitychange", stayAwake);

stayAwake();
playNext();
