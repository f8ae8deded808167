/*
 * Plays a replay in a game's own page, which brings its own controls (docs/viewers.md). The page has no origin and no
 * network, and whatever it sends is taken as a stranger's word.
 */
import { createPageDrawings } from "./drawings.js";
import { element } from "./elements.js";
import { distinctHues, palette } from "./palette.js";
import { createPlayer } from "./player.js";

const READY_MS = 20000;

/** The shared player, with frames as text, under the reason why the game's own page is not shown. */
export function createFallback(root, replay, problem, options) {
  const player = createPlayer(root, replay, null, options);
  root.prepend(element("p", { class: "player-problem", role: "status" }, `The game’s viewer is not available. ${problem}`));
  return player;
}

/**
 * Like `createPlayer`. `page` is {src} or {srcdoc}, and `record` is text or null. With a finite `seconds`, `ended` is
 * sent after that long whether or not the page has said so.
 */
export function createPagePlayer(root, replay, page, record, options = {}) {
  const { hues = [], autoplay = false, seconds = Infinity, main = false, drawings = [] } = options;
  const life = new AbortController();
  const { signal } = life;
  const last = Math.max(replay.frames.length - 1, 0);
  const seatHues = distinctHues(replay.seats.map((_, seat) => hues[seat]));
  const frame = element("iframe", { sandbox: "allow-scripts", allow: "fullscreen *", referrerpolicy: "no-referrer", title: "The replay", class: "player-page", ...page });
  const send = (message) => frame.contentWindow?.postMessage(message, "*");
  const linkedTurn = () => (main ? /^#turn=(\d+)$/.exec(location.hash)?.[1] : undefined);
  let hasEnded = false;
  let endTimer;

  function look() {
    const { colours, theme } = palette(seatHues);
    return { theme, seats: replay.seats.map(({ name, side = null }, seat) => ({ name, color: colours[seat], side })) };
  }

  function end() {
    if (!hasEnded) root.dispatchEvent(new Event("ended", { bubbles: true }));
    hasEnded = true;
  }

  function begin() {
    clearTimeout(readyTimer);
    const turn = linkedTurn();
    const still = autoplay !== "always" && matchMedia("(prefers-reduced-motion: reduce)").matches;
    const timing = { autoplay: Boolean(autoplay) && !still && !turn, turn: Math.min(Number(turn ?? 0), last), seconds: Number.isFinite(seconds) ? seconds : null };
    send({ ringside: "replay", replay, record, ...look(), ...timing });
    if (Number.isFinite(seconds)) endTimer ??= setTimeout(end, 1000 * seconds);
  }

  function hear({ source, data }) {
    if (source !== frame.contentWindow) return;
    if (data?.ready === true) begin();
    if (Number.isInteger(data?.turn) && data.turn >= 0) {
      const turn = Math.min(data.turn, last);
      root.dataset.turn = turn;
      root.dispatchEvent(new CustomEvent("turn", { bubbles: true, detail: { turn } }));
    }
    if (data?.ended === true) end();
  }

  const player = {
    clock: { last, pause() {}, seek: (turn) => send({ ringside: "seek", turn: Math.min(turn, last) }) },
    destroy() {
      life.abort();
      clearTimeout(readyTimer);
      clearTimeout(endTimer);
    },
  };
  const readyTimer = setTimeout(() => {
    player.destroy();
    Object.assign(player, createFallback(root, replay, "Its page did not start.", options));
  }, READY_MS);

  addEventListener("message", hear, { signal });
  addEventListener("themechange", () => send({ ringside: "theme", ...look() }), { signal });
  addEventListener("hashchange", () => linkedTurn() && player.clock.seek(Number(linkedTurn())), { signal });
  root.classList.add("player");
  root.dataset.seatHues = seatHues.join(" ");
  root.replaceChildren(frame);
  createPageDrawings(root, replay, drawings, player.clock, seatHues, signal);
  return player;
}
