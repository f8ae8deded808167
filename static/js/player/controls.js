import { element, write } from "./elements.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8];
const ICONS = {
  play: "M8 5v14l11-7z",
  pause: "M7 5h4v14H7zM13 5h4v14h-4z",
  back: "M7 6h2v12H7zM18 6v12l-8-6z",
  forward: "M15 6h2v12h-2zM6 6v12l8-6z",
  full: "M4 4h6v2H6v4H4zM14 4h6v6h-2V6h-4zM4 14h2v4h4v2H4zM18 14h2v6h-6v-2h4z",
};

// A control that was clicked has the focus, but only one that was reached with Tab needs keys of its own.
let tabbing = false;
addEventListener("pointerdown", () => (tabbing = false), true);
addEventListener("keydown", ({ key }) => (tabbing ||= key === "Tab"), true);

function needsKey(target, key) {
  if (target.matches("textarea, input:not([type=range], [type=checkbox])")) return true;
  if (!tabbing) return false;
  if (target.matches("select")) return [" ", "Home", "End"].includes(key);
  if (target.matches("button, summary, [type=checkbox]")) return key === " ";
  return target.matches(".log, .player-notes");
}

function button(icon, label, action) {
  const picture = element("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, element("path", { d: ICONS[icon] }));
  const node = element("button", { type: "button", class: `player-${icon}`, "aria-label": label, title: label }, picture);
  node.addEventListener("click", action);
  return node;
}

function picker(label, options, action) {
  const choices = options.map(([value, text]) => element("option", { value }, text));
  const node = element("select", { "aria-label": label, title: label }, ...choices);
  node.addEventListener("change", () => action(Number(node.value)));
  return node;
}

/** The bar under the board, and the keys. `page` is the address that a link to a turn should lead to, if any. */
export function createControls(root, clock, chapters, page) {
  const toggle = () => (clock.playing ? clock.pause() : clock.play());
  const step = (turns) => {
    clock.pause();
    clock.seek(clock.turn + turns);
  };
  const fullScreen = () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen());

  const play = button("play", "Play", toggle);
  const scrubber = element("input", { type: "range", min: 0, max: clock.last, value: 0, "aria-label": "Turn" });
  scrubber.addEventListener("input", () => step(scrubber.valueAsNumber - clock.turn));
  const counter = element("span", { class: "player-turn" });
  const speed = picker("Speed", SPEEDS.map((times) => [times, `${times}×`]), (times) => (clock.speed = times));
  const setSpeed = (times) => (speed.value = clock.speed = times);
  const changeSpeed = (places) => setSpeed(SPEEDS[SPEEDS.indexOf(clock.speed) + places] ?? clock.speed);
  const chapter = picker("Round", chapters.map(({ turn, title }) => [turn, title]), (turn) => clock.seek(turn));
  const link = element("a", { class: "player-link" }, "Link to this turn");
  link.addEventListener("click", () => {
    clock.pause();
    navigator.clipboard?.writeText(link.href).then(() => write(link, "Link copied"), () => {});
  });

  const keys = {
    " ": toggle,
    k: toggle,
    ArrowLeft: (event) => step(event.shiftKey ? -10 : -1),
    ArrowRight: (event) => step(event.shiftKey ? 10 : 1),
    Home: () => step(-clock.last),
    End: () => (clock.isOpen ? clock.goLive() : step(clock.last)),
    "-": () => changeSpeed(-1),
    "+": () => changeSpeed(1),
    "=": () => changeSpeed(1),
    f: fullScreen,
  };
  const press = (event) => {
    if (needsKey(event.target, event.key) || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    // Some browsers would still press the button, or open the list, when the key comes up.
    if (!tabbing && event.target.matches("button, select, [type=checkbox]")) root.focus({ preventScroll: true });
    keys[event.key](event);
  };

  const node = element(
    "div",
    { class: "player-controls" },
    scrubber,
    button("back", "Previous turn", () => step(-1)),
    play,
    button("forward", "Next turn", () => step(1)),
    counter,
    ...(chapters.length > 1 ? [chapter] : []),
    speed,
    ...(page === null ? [] : [link]),
    ...(document.fullscreenEnabled ? [button("full", "Full screen", fullScreen)] : []),
  );

  let shownChapter;
  function show() {
    const { turn, playing } = clock;
    play.ariaLabel = play.title = playing ? "Pause" : "Play";
    play.querySelector("path").setAttribute("d", ICONS[playing ? "pause" : "play"]);
    scrubber.max = clock.last;
    scrubber.value = turn;
    write(counter, `Turn ${turn} of ${clock.last}`);
    // Only when the round changes: setting the value of an open list at every turn would undo the choice being made.
    const current = chapters.findLast((start) => start.turn <= turn);
    if (current !== shownChapter) chapter.value = current?.turn;
    shownChapter = current;
    link.href = `${page}#turn=${turn}`;
    write(link, "Link to this turn");
  }

  return { node, show, press, toggle, setSpeed };
}
