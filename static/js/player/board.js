import { element, write } from "./elements.js";

const STILL = matchMedia("(prefers-reduced-motion: reduce)");

/** The surface that a game's viewer draws on. Without a viewer it shows each frame as text. */
export function createBoard(replay, viewer, overlay = null) {
  return viewer ? canvasBoard(replay, viewer, overlay) : textBoard(replay);
}

function canvasBoard(replay, viewer, overlay) {
  const { setup, seats } = replay;
  const canvas = element("canvas", { role: "img", "aria-label": "The board" });
  const node = element("div", { class: "player-board" }, canvas);
  node.style.aspectRatio = viewer.aspect?.(setup) ?? 16 / 10;

  function draw(position, { colours, theme }, paused = true, thinking = null) {
    const { clientWidth: width, clientHeight: height } = canvas;
    if (!width || !height) return;
    const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
    const context = canvas.getContext("2d");
    const turn = Math.floor(position);
    context.reset();
    context.scale(across / width, down / height);
    const view = {
      setup,
      frames: replay.frames,
      progress: STILL.matches ? 0 : position - turn,
      turn,
      paused,
      thinking,
      width,
      height,
      seats: seats.map(({ name, side = null }, seat) => ({ name, color: colours[seat], side })),
      theme,
    };
    context.save();
    viewer.draw(context, view);
    context.restore();
    overlay?.(context, view);
  }

  return { node, draw };
}

function textBoard(replay) {
  const node = element("pre", { class: "player-text", tabindex: 0, role: "group", "aria-label": "The board" });
  function draw(position) {
    const frame = replay.frames[Math.floor(position)] ?? "This match has no frames.";
    write(node, typeof frame === "string" ? frame : JSON.stringify(frame, null, 1));
  }
  return { node, draw };
}
