/*
 * The replay player. It owns time, the controls and the graph; a game's viewer only draws a frame
 * (docs/viewers.md). It fetches nothing, so it also works in a page that has no server.
 */
import { createBoard } from "./board.js";
import { Clock } from "./clock.js";
import { createControls } from "./controls.js";
import { createDrawings } from "./drawings.js";
import { createGraph } from "./graph.js";
import { distinctHues, palette } from "./palette.js";

const FORMAT = 1;

/**
 * Fills `root` with a player. `root` sends a bubbling `turn` event ({detail: {turn}}) whenever the turn
 * changes, and `ended` when playing reaches the end.
 *
 * Options: `hues`, each seat's own hue; `autoplay`, which yields to a wish for less motion unless it is "always";
 * `seconds`, the longest that playing it should take; `page`, the address for a link to a turn; `main`, for the
 * player that a page is about, which follows #turn=N and hears keys pressed outside it; the bots' `drawings`;
 * `from`, another player's `place` to carry on from; and for a running match `live`, as live.js gives it.
 */
export function createPlayer(root, replay, viewer, options = {}) {
  const { hues = [], autoplay = false, seconds = Infinity, page = null, main = false, drawings = [], from = null, live = null } = options;
  if (replay.format !== FORMAT) {
    throw new Error(`It has format ${replay.format}, and this version of Ringside plays format ${FORMAT}.`);
  }
  const life = new AbortController();
  const { signal } = life;
  const last = Math.max(replay.frames.length - 1, 0);
  // A match of many rounds is hurried only so far, since a blur shows nothing.
  const usual = viewer?.turnsPerSecond ?? 6;
  const clock = new Clock(last, live ? usual : Math.min(Math.max(usual, last / seconds), 4 * usual), render);
  clock.isOpen = Boolean(live);
  const drawn = createDrawings(replay, viewer, drawings, clock, render);
  const board = createBoard(replay, viewer, live?.overlay ?? drawn?.overlay);
  const graph = createGraph(replay, clock);
  const controls = createControls(root, clock, replay.setup?.chapters ?? [], page ?? (main ? "" : null));
  const seatHues = distinctHues(replay.seats.map((_, seat) => hues[seat]));
  let look;
  let shown = {};

  function render() {
    const isAtLatest = live && clock.position === clock.last;
    board.draw(clock.position, look, !clock.playing, isAtLatest ? live.thinking() : null);
    const before = shown;
    const { turn, playing } = clock;
    if (turn === before.turn && playing === before.playing && clock.last === before.last) return;
    shown = { turn, playing, last: clock.last };
    controls.show();
    graph.show();
    drawn?.show();
    root.dataset.turn = turn;
    if (turn !== before.turn) root.dispatchEvent(new CustomEvent("turn", { bubbles: true, detail: { turn } }));
    if (before.playing && turn === clock.last && !live) root.dispatchEvent(new Event("ended", { bubbles: true }));
  }

  function repaint() {
    look = palette(seatHues, root);
    graph.paint(look.colours);
    drawn?.paint(look.colours);
    render();
  }

  function followAddress() {
    const turn = /^#turn=(\d+)$/.exec(location.hash)?.[1];
    if (turn === undefined) return false;
    clock.pause();
    clock.seek(Number(turn));
    return true;
  }

  root.classList.add("player");
  root.dataset.seatHues = seatHues.join(" ");
  root.tabIndex = 0;
  root.role = "group";
  root.ariaLabel = "Replay. Space plays and pauses, the arrow keys step, plus and minus change the speed.";
  root.replaceChildren(graph.legend, board.node, controls.node, graph.node);
  if (drawn) controls.node.after(drawn.node);
  root.addEventListener("keydown", controls.press, { signal });
  if (viewer && !live?.overlay) board.node.addEventListener("click", controls.toggle);
  const sizes = new ResizeObserver(render);
  sizes.observe(board.node);
  addEventListener("themechange", repaint, { signal });
  clock.position = Math.min(from?.position ?? (live ? last : 0), last);
  controls.setSpeed(from?.speed ?? 1);
  repaint();

  if (main) {
    addEventListener("hashchange", followAddress, { signal });
    addEventListener("keydown", (event) => root.contains(event.target) || controls.press(event), { signal });
  }
  const atLinkedTurn = main && !from && followAddress();
  const still = autoplay !== "always" && matchMedia("(prefers-reduced-motion: reduce)").matches;
  if (from?.playing && clock.position === last) root.dispatchEvent(new Event("ended", { bubbles: true }));
  else if (from ? from.playing : autoplay && !atLinkedTurn && !still) live ? clock.goLive() : clock.play();

  return {
    clock,
    get place() {
      return { position: clock.position, playing: clock.playing, speed: clock.speed };
    },
    grow: () => clock.grow(replay.frames.length - 1),
    /** A game's own clocks run on between frames. */
    tick: () => viewer?.showsClocks && clock.position === clock.last && render(),
    destroy() {
      life.abort();
      sizes.disconnect();
      clock.changed = () => {};
      clock.pause();
    },
  };
}

/** Reads a replay from a response, whether or not the browser has already unzipped it. */
export async function readReplay(response) {
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  const blob = await response.blob();
  const [first, second] = new Uint8Array(await blob.slice(0, 2).arrayBuffer());
  const zipped = first === 0x1f && second === 0x8b;
  try {
    return await new Response(zipped ? blob.stream().pipeThrough(new DecompressionStream("gzip")) : blob).json();
  } catch {
    throw new Error("Its file is damaged.");
  }
}
