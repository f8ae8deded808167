/* Follows a running match in the same player as its replay. */
import { openSocket } from "../live/socket.js";
import { element, write } from "./elements.js";
import { createPagePlayer } from "./page.js";
import { createPlayer } from "./player.js";
import { createSeat } from "./seat.js";

const TICK_MS = 100;
const TROUBLE = {
  lost: "Disconnected, retrying.",
  busy: "The site is busy. Trying again soon.",
  refused: "This match can no longer be watched. Reload the page.",
};
const WAITING = { running: "The match is starting…", ready: "Waiting to be played. It starts when a worker is free.", blocked: "The bots are being built…" };
const RESTARTED = "The match was interrupted, through no bot’s fault, and has started again.";
const INTERRUPTED = "The match was interrupted, through no bot’s fault. It will start again.";
const PUBLIC_VIEW = "What is hidden in this game shows only when the match has ended.";

const minutes = (seconds) => (seconds < 60 ? `${seconds.toFixed(1)} s` : `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`);

/** The badge that leads back to the latest frame, each seat's thinking time, and anything that needs saying. */
function createBar(names, goLive) {
  const badge = element("button", { type: "button", class: "player-live-badge" });
  badge.addEventListener("click", goLive);
  const times = names.map(() => element("b"));
  const clocks = element("p", { class: "player-clocks", title: "Thinking time so far" }, ...names.map((name, seat) => element("span", {}, element("i", {}, name), " ", times[seat])));
  const note = element("p", { class: "player-live-note", role: "status" });
  return {
    node: element("div", { class: "player-live" }, badge, clocks, note),
    show(isLive, seconds, words) {
      write(badge, isLive ? "Live" : "Back to live");
      badge.ariaPressed = isLive;
      times.forEach((time, seat) => write(time, minutes(seconds[seat] ?? 0)));
      write(note, words);
    },
  };
}

/**
 * Resolves when the match has ended, to its state. The tag's player is left as it is, for the replay to carry on from.
 * The tag sends a bubbling `progress` event whenever the match's state changes.
 */
export function followLive(tag, viewer, page, options, signal) {
  const names = JSON.parse(tag.getAttribute("names"));
  const ownSeat = tag.hasAttribute("seat") ? Number(tag.getAttribute("seat")) : null;
  const replay = { format: 1, seats: names.map((name) => ({ name })), setup: {}, frames: [] };
  const waiting = element("p", { class: "player-waiting", role: "status" });
  const bar = createBar(names, () => tag.player?.clock.goLive());
  const seat = ownSeat === null ? null : createSeat(tag, viewer, ownSeat, (move) => stream.send(move));
  let news = { state: "", seconds: [] };
  let trouble = "";
  let arrivedAt = 0;
  let finish;

  function words() {
    if (trouble) return TROUBLE[trouble];
    if (news.restarted) return news.state === "running" ? RESTARTED : INTERRUPTED;
    return (!seat && news.problem) || (tag.hasAttribute("hidden-information") && !seat ? PUBLIC_VIEW : "");
  }

  function show() {
    const clock = tag.player?.clock;
    write(waiting, (trouble || news.restarted || news.problem ? words() : "") || (WAITING[news.state] ?? "Connecting…"));
    bar.show(Boolean(clock?.isLive), news.seconds, words());
    seat?.show(clock);
  }

  function begin() {
    const thinking = () => (news.state === "running" && !trouble ? (performance.now() - arrivedAt) / 1000 : 0);
    const live = { ...options, drawings: [], live: { thinking, overlay: seat?.place }, autoplay: seat ? "always" : options.autoplay };
    tag.player = page ? createPagePlayer(tag, replay, page, null, live) : createPlayer(tag, replay, viewer, live);
    tag.prepend(bar.node);
    seat?.attach();
  }

  function startAgain() {
    tag.player?.destroy();
    tag.player = null;
    replay.frames = [];
    tag.classList.remove("player");
    tag.replaceChildren(waiting);
  }

  function hear(message) {
    if (message.refused) return seat?.refused(message.refused);
    const before = news;
    news = message;
    trouble = "";
    if (news.attempt !== before.attempt) startAgain();
    if (news.setup && !tag.player) replay.setup = news.setup;
    if (news.first + news.frames.length > replay.frames.length) {
      // A new list, since viewers remember what they work out from one.
      replay.frames = [...replay.frames.slice(0, news.first), ...news.frames];
      arrivedAt = performance.now();
      tag.player?.grow();
    }
    seat?.ask(news.question, news.attempt);
    if (!tag.player && replay.frames.length && !news.more) begin();
    // A game that shows no frames can still be played, from what the seat is told.
    if (seat && !tag.player && news.question && !seat.isAttached()) seat.attachAlone();
    if (news.state !== before.state) tag.dispatchEvent(new CustomEvent("progress", { bubbles: true, detail: { state: news.state, hasEnded: !(news.state in WAITING) } }));
    show();
    if (!(news.state in WAITING) && !news.more) end();
  }

  function end() {
    stream.close();
    clearInterval(ticker);
    bar.node.remove();
    seat?.remove();
    finish(news.state);
  }

  const stream = openSocket(tag.getAttribute("live"), (data) => hear(JSON.parse(data)), (kind) => {
    trouble = kind;
    show();
    if (kind === "refused") tag.dispatchEvent(new Event("ended", { bubbles: true }));
  }, { always: Boolean(seat) });
  const ticker = setInterval(() => {
    tag.player?.tick();
    show();
  }, TICK_MS);
  signal.addEventListener("abort", end);
  tag.addEventListener("turn", () => seat?.show(tag.player?.clock), { signal });
  startAgain();
  show();
  return new Promise((resolve) => (finish = resolve));
}
