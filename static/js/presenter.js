/* Presenter mode: plays running matches and the playlist's replays by turns, and reveals rounds without leaving full screen. */
import { element } from "./player/elements.js";
import { playerFor } from "./player/tags.js";

const BETWEEN_MS = 4000;
const MAX_SECONDS = 60;
const MIN_FIT_PERCENT = 40;

const screen = document.querySelector("[data-screen]");
const playlist = document.querySelector('[data-live="playlist"]');
const refusal = document.querySelector("[data-refusal]");
const table = document.querySelector('[data-live="table"]');
const showResults = document.querySelector("[data-show-results]");

const items = () => [...playlist.querySelectorAll("li[data-player-src]")];
const running = document.querySelector('[data-live="running"]');
const shownLive = new Set();
/** Seen live to its end, so it is not owed. */
const watched = new Set();
const unwatched = () => [...running.querySelectorAll("li")].find((item) => !shownLive.has(item.dataset.key));
const keysOf = (some) => new Set(some.map((item) => item.dataset.key));

const shown = new Set();
const known = keysOf(items());
/** The matches that the room must see to their end before it sees the results. */
let owed = keysOf(items().filter((item) => item.hasAttribute("data-awaited")));
let playing, stage, timer;
let isLive = false;

/** Holds the results as they were while a match is owed. A page that opened with some owed has them concealed. */
function keepInSuspense() {
  const waiting = owed.size > 0;
  const note = owed.size === 1 ? "The score follows when this game ends." : `The scores follow after ${owed.size} games.`;
  document.querySelector("[data-suspense-note]").textContent = waiting ? note : "";
  showResults.hidden = !waiting;
  table.toggleAttribute("data-frozen", waiting);
  if (waiting) return;
  table.parentElement.removeAttribute("data-concealed");
  table.dispatchEvent(new Event("thaw", { bubbles: true }));
}

function settle() {
  owed.delete(playing);
  keepInSuspense();
}

function nextItem() {
  const inOrder = (a, b) => a.dataset.stage - b.dataset.stage || a.dataset.round - b.dataset.round;
  const [due] = items().filter((item) => owed.has(item.dataset.key)).sort(inOrder);
  if (due) return due;
  if (unwatched() && !(isLive && items().length)) return unwatched();
  const ofThisStage = items().filter((item) => item.dataset.stage === stage);
  if (ofThisStage.every((item) => shown.has(item.dataset.key))) shown.clear();
  return ofThisStage.find((item) => !shown.has(item.dataset.key));
}

function playNext() {
  clearTimeout(timer);
  settle();
  stage = items()[0]?.dataset.stage;
  const item = nextItem();
  playing = item?.dataset.key;
  isLive = Boolean(item?.dataset.playerLive);
  if (!item) return screen.replaceChildren();
  shown.add(playing);
  if (isLive) shownLive.add(playing);
  const player = playerFor(item, { autoplay: "always", seconds: MAX_SECONDS });
  const caption = element("div", { class: "presenter-caption" }, ...[...item.children].map((child) => child.cloneNode(true)));
  screen.replaceChildren(caption, player);
}

function playNextSoon() {
  clearTimeout(timer);
  timer = setTimeout(playNext, BETWEEN_MS);
}

screen.addEventListener("turn", ({ target, detail }) => !target.hasAttribute("live") && detail.turn === target.player?.clock.last && settle());
screen.addEventListener("ended", () => {
  if (isLive) watched.add(playing);
  settle();
  playNextSoon();
});
// A match that was interrupted may not start again for a long while.
screen.addEventListener("progress", ({ detail }) => {
  if (detail.state === "running" || detail.hasEnded) return;
  shownLive.delete(playing);
  playNextSoon();
});
// An ordinary result waits its turn, and any waits for a live game. A new stage or a revealed round is what the room is waiting for.
playlist.addEventListener("live", () => {
  const isOwed = ({ dataset }) => owed.has(dataset.key) || (!known.has(dataset.key) && "holdsResults" in dataset && !watched.has(dataset.key));
  owed = keysOf(items().filter(isOwed));
  for (const key of keysOf(items())) known.add(key);
  keepInSuspense();
  if (owed.has(playing)) return;
  const isNewStage = items()[0]?.dataset.stage !== stage && !(isLive && stage === undefined);
  if ((owed.size && !isLive) || isNewStage) playNext();
});
running.addEventListener("live", () => playing || playNext());
document.querySelector("[data-skip]").addEventListener("click", playNext);
showResults.addEventListener("click", () => {
  owed.clear();
  keepInSuspense();
});

/** Nobody scrolls a projector, so the results shrink until all of them are on it. */
function fitResults() {
  const overflows = (box) => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1;
  const fillsScreen = getComputedStyle(table).overflowY === "auto";
  for (let percent = 100; percent >= MIN_FIT_PERCENT; percent -= 2) {
    table.style.setProperty("--fit", percent / 100);
    if (!fillsScreen || ![table, ...table.querySelectorAll(".card, .bracket")].some(overflows)) return;
  }
}
table.addEventListener("live", fitResults);
new ResizeObserver(fitResults).observe(table, { box: "border-box" });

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
    refusal.textContent = page.querySelector(".notice.error")?.textContent ?? (accepted ? "" : "Not released. Sign in again.");
  } catch {
    refusal.textContent = "Not released: the site cannot be reached.";
  }
});

// Nobody touches the projector's computer for minutes on end. The lock lapses whenever the tab is hidden.
const stayAwake = () => document.hidden || navigator.wakeLock?.request().catch(() => {});
document.addEventListener("visibilitychange", stayAwake);

stayAwake();
playNext();
