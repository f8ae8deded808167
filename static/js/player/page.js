/*
 * Plays a replay in a game's own page, which brings its own controls (docs/viewers.md). The page has no origin and no
 * network, and whatever it sends is taken as a stranger's word.
 */
import { createPageDrawings } from "./drawings.js";
import { element } from "./elements.js";
import { distinctHues, palette } from "./palette.js";
import { createPlayer } from "./player.js";

const READY_MS = 20000;
/** A page is sent all of the frames each time, so a long match is sent less often. */
const liveGapMs = (frames) => 300 + 5 * Math.min(frames, 600);

/** The shared player, with frames as text, under the reason why the game's own page is not shown. */
export function createFallback(root, replay, problem, options) {
  const player = createPlayer(root, replay, null, options);
  root.prepend(element("p", { class: "player-problem", role: "status" }, `The game’s viewer is not available. ${problem}`));
  return player;
}

/**
 * Like `createPlayer`. `page` is {src} or {srcdoc}, and `record` is text or null. With a finite `seconds`, `ended` is
 * sent after that long whether or not the page has said so. A `live` one keeps its page when it is `complete`d.
 */
export function createPagePlayer(root, replay, page, record, options = {}) {
  const { hues = [], seconds = Infinity, main = false, drawings = [] } = options;
  let { live = null, from = null } = options;
  const life = new AbortController();
  const { signal } = life;
  const seatHues = distinctHues(replay.seats.map((_, seat) => hues[seat]));
  const frame = element("iframe", { sandbox: "allow-scripts", allow: "fullscreen *", referrerpolicy: "no-referrer", title: "The replay", class: "player-page", ...page });
  const send = (message) => frame.contentWindow?.postMessage(message, "*");
  const linkedTurn = () => (main ? /^#turn=(\d+)$/.exec(location.hash)?.[1] : undefined);
  let hasEnded = false;
  let isReady = false;
  let shownTurn = 0;
  let endTimer, liveTimer;
  /** The page repeats these, which is not somebody moving away from the latest frame. */
  const sentTurns = new Set([0]);
  const clock = {
    last: Math.max(replay.frames.length - 1, 0),
    isLive: Boolean(live),
    pause() {},
    seek: (turn) => send({ ringside: "seek", turn: Math.min(turn, clock.last) }),
    goLive() {
      clock.isLive = true;
      sendFrames();
    },
  };

  function look() {
    const { colours, theme } = palette(seatHues);
    return { theme, seats: replay.seats.map(({ name, side = null }, seat) => ({ name, color: colours[seat], side })) };
  }

  function end() {
    if (!hasEnded) root.dispatchEvent(new Event("ended", { bubbles: true }));
    hasEnded = true;
  }

  function sendFrames() {
    liveTimer = null;
    if (!isReady || !live) return;
    const turn = clock.isLive ? clock.last : shownTurn;
    sentTurns.add(turn);
    send({ ringside: "live", setup: replay.setup, frames: replay.frames, turn, ...look() });
  }

  function sendReplay(continues = false) {
    const { autoplay = false } = options;
    const turn = Math.min(Math.floor(from?.position ?? Number(linkedTurn() ?? 0)), clock.last);
    const still = autoplay !== "always" && matchMedia("(prefers-reduced-motion: reduce)").matches;
    const plays = from ? from.playing && turn < clock.last : Boolean(autoplay) && !still && !linkedTurn();
    send({ ringside: "replay", replay, record, ...look(), autoplay: plays, turn, seconds: Number.isFinite(seconds) ? seconds : null, ...(continues && { continues }) });
    if (from?.playing && !plays) end();
    if (Number.isFinite(seconds)) endTimer ??= setTimeout(end, 1000 * seconds);
  }

  function begin() {
    clearTimeout(readyTimer);
    isReady = true;
    if (live) sendFrames();
    else sendReplay();
  }

  function hear({ source, data }) {
    if (source !== frame.contentWindow) return;
    if (data?.ready === true) begin();
    if (Number.isInteger(data?.turn) && data.turn >= 0) {
      const turn = Math.min(data.turn, clock.last);
      if (!sentTurns.has(turn) || turn < shownTurn) clock.isLive = turn === clock.last;
      shownTurn = turn;
      root.dataset.turn = turn;
      root.dispatchEvent(new CustomEvent("turn", { bubbles: true, detail: { turn } }));
    }
    if (data?.ended === true && !live) end();
  }

  const player = {
    clock,
    get place() {
      return { position: shownTurn, playing: clock.isLive };
    },
    grow() {
      clock.last = replay.frames.length - 1;
      // Somebody who has gone back is left in peace.
      if (clock.isLive) liveTimer ??= setTimeout(sendFrames, liveGapMs(clock.last));
    },
    tick() {},
    complete(stored, storedRecord, storedDrawings) {
      [replay, record, from, live] = [stored, storedRecord, player.place, null];
      clock.last = Math.max(replay.frames.length - 1, 0);
      if (isReady) sendReplay(true);
      createPageDrawings(root, replay, storedDrawings, clock, seatHues, signal);
    },
    destroy() {
      life.abort();
      clearTimeout(readyTimer);
      clearTimeout(endTimer);
      clearTimeout(liveTimer);
    },
  };
  const readyTimer = setTimeout(() => {
    player.destroy();
    const fallback = createFallback(root, replay, "Its page did not start.", { ...options, live });
    Object.defineProperties(player, { ...Object.getOwnPropertyDescriptors(fallback), complete: { value: null } });
  }, READY_MS);

  addEventListener("message", hear, { signal });
  addEventListener("themechange", () => send({ ringside: "theme", ...look() }), { signal });
  addEventListener("hashchange", () => linkedTurn() && player.clock.seek(Number(linkedTurn())), { signal });
  root.classList.add("player");
  root.dataset.seatHues = seatHues.join(" ");
  root.replaceChildren(frame);
  if (!live) createPageDrawings(root, replay, drawings, clock, seatHues, signal);
  return player;
}
