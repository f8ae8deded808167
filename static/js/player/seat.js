/*
 * A person's seat. The game lists the legal actions, each perhaps with places on the board, so no rule is written here:
 * each place gets a real button over the canvas, and any other action a button under it.
 */
import { element, write } from "./elements.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const MAX_BUTTONS = 400;
const keyOf = (place) => place.join();

/** The button that lies most nearly in that direction. */
function neighbour(buttons, from, [right, down]) {
  const centre = (button) => [button.offsetLeft + button.offsetWidth / 2, button.offsetTop + button.offsetHeight / 2];
  const [x, y] = centre(from);
  const costs = buttons.map((button) => {
    const [dx, dy] = centre(button).map((value, axis) => value - [x, y][axis]);
    const ahead = dx * right + dy * down;
    return { button, cost: ahead > 1 ? ahead + 3 * Math.abs(dx * down - dy * right) : Infinity };
  });
  return costs.reduce((best, each) => (each.cost < best.cost ? each : best), { button: from, cost: Infinity }).button;
}

export function createSeat(root, viewer, seat, send) {
  const status = element("p", { class: "player-status", role: "status" });
  const told = element("pre", { class: "player-told", tabindex: 0, role: "group", "aria-label": "What your seat was told", hidden: "" });
  const buttons = element("div", { class: "player-choices", role: "group", "aria-label": "Your actions" });
  const names = element("datalist", { id: `moves-${root.dataset.key}` });
  const typed = element("input", { type: "text", list: names.id, "aria-label": "Type a move", placeholder: "Or type a move", autocomplete: "off", autocapitalize: "off", spellcheck: "false", maxlength: 1000 });
  const form = element("form", {}, typed, names, element("button", { class: "button small" }, "Move"));
  const panel = element("div", { class: "player-seat" }, told, element("div", {}, status, form), buttons);
  const places = element("div", { class: "player-places", role: "group", "aria-label": "Places that you can choose. The arrow keys move among them." });

  let question = null;
  let asked = "";
  let isSent = false;
  let chosen = [];
  let complaint = "";
  let isCurrent = false;
  let view = null;
  let shown = "";
  let byKeyboard = false;

  const locator = () => view && viewer?.locator?.(view, seat);
  const fitting = () => question.choices.filter(({ at }) => chosen.every((place, step) => at[step] && keyOf(at[step]) === keyOf(place)));

  function move(text) {
    if (!question || isSent) return refused("It is not your turn.");
    if (!send({ question: question.number, move: text })) return refused("The site cannot be reached, so that was not sent.");
    const clock = root.player?.clock;
    // This move, and the first that answers it, should not wait for the replay's pace.
    if (clock) clock.hurryUntil = clock.last + 2;
    clock?.goLive();
    isSent = true;
    complaint = "";
    render();
  }

  function refused(reason) {
    isSent = false;
    complaint = reason;
    chosen = [];
    render();
  }

  function choose(path) {
    chosen = path;
    complaint = "";
    const left = fitting();
    if (left.length === 1 && left[0].at.length === chosen.length) move(left[0].answer);
    else render();
  }

  function placeButton(path, choices, kind) {
    const place = path.at(-1);
    const label = choices.length === 1 && choices[0].at.length === path.length ? choices[0].name : `Choose among ${choices.slice(0, 3).map(({ name }) => name).join("; ")}${choices.length > 3 ? "…" : ""}`;
    const button = element("button", { type: "button", class: kind, "data-at": place.slice(0, 2).join(), "aria-label": label, title: label, tabindex: -1 });
    button.place = place;
    const ending = choices.find(({ at }) => at.length === path.length);
    const caption = kind === "target" && ending && viewer.caption?.(ending.name);
    if (caption) button.dataset.caption = caption;
    button.addEventListener("click", (event) => {
      event.stopPropagation();
      byKeyboard = event.detail === 0;
      if (kind !== "chosen") return choose(path);
      chosen = [];
      render();
    });
    return button;
  }

  /** Where the move can go next; and, so that one can change one's mind, where any other move starts. */
  function placeButtons() {
    const found = new Map();
    const starts = Map.groupBy(question.choices.filter(({ at }) => at.length), ({ at }) => keyOf(at[0]));
    for (const [key, choices] of starts) {
      const kind = chosen.length ? "other" : choices.some(({ at }) => at.length > 1) ? "start" : "target";
      found.set(key, placeButton([choices[0].at[0]], choices, kind));
    }
    for (const place of chosen) found.set(keyOf(place), placeButton([place], fitting(), "chosen"));
    const next = Map.groupBy(chosen.length ? fitting().filter(({ at }) => at[chosen.length]) : [], ({ at }) => keyOf(at[chosen.length]));
    for (const [key, choices] of next) found.set(key, placeButton([...chosen, choices[0].at[chosen.length]], choices, "target"));
    return [...found.values()];
  }

  function actionButton({ answer, name }) {
    const button = element("button", { type: "button", class: "button small" }, name);
    button.addEventListener("click", (event) => {
      byKeyboard = event.detail === 0;
      move(answer);
    });
    return button;
  }

  function render() {
    const isOwnTurn = Boolean(question) && !isSent && isCurrent;
    const hasPlaces = isOwnTurn && Boolean(locator()) && question.choices.some(({ at }) => at.length);
    const nextStep = () => (fitting().some(({ at }) => at[chosen.length]) ? "Your move: now choose where." : "Your move: now choose below.");
    const prompt = chosen.length ? nextStep() : hasPlaces ? "Your move: choose on the board." : "Your move.";
    const isBehind = question && !isSent && !root.player?.clock.playing;
    write(status, complaint || (isOwnTurn ? prompt : isBehind ? "Your move. Go back to live to make it." : "Waiting for the others…"));
    status.classList.toggle("text-bad", Boolean(complaint));
    panel.toggleAttribute("data-own-turn", isOwnTurn);
    const wanted = JSON.stringify([asked, isOwnTurn, hasPlaces, chosen]);
    if (wanted === shown) return;
    shown = wanted;
    const plain = !isOwnTurn ? [] : hasPlaces ? fitting().filter(({ at }) => at.length === chosen.length) : question.choices;
    buttons.replaceChildren(...plain.slice(0, MAX_BUTTONS).map(actionButton));
    places.replaceChildren(...(hasPlaces ? placeButtons() : []));
    layOut();
    const first = places.querySelector(".target, .start");
    (first ?? places.firstChild)?.setAttribute("tabindex", 0);
    if (byKeyboard) (first ?? buttons.firstChild ?? root).focus({ preventScroll: true });
  }

  function layOut() {
    const locate = locator();
    if (!locate) return;
    for (const button of places.children) {
      const [x, y, across = 1, down = 1] = button.place;
      const [left, top] = locate([x + (across - 1) / 2, y + (down - 1) / 2]);
      const cell = Math.hypot(...locate([x + 1, y]).map((value, axis) => value - locate([x, y])[axis]));
      const box = { left: left - (across * cell) / 2, top: top - (down * cell) / 2, width: across * cell, height: down * cell };
      for (const [side, pixels] of Object.entries(box)) button.style[side] = `${pixels}px`;
      button.style.setProperty("--cell", `${cell}px`);
      button.toggleAttribute("data-wide", across * down > 1);
    }
  }

  places.addEventListener("click", () => question && !isSent && isCurrent && refused("That is no legal move. Choose a marked place."));
  places.addEventListener("keydown", (event) => {
    if (event.key in ARROWS) {
      event.preventDefault();
      const next = neighbour([...places.children], event.target, ARROWS[event.key]);
      event.target.tabIndex = -1;
      next.tabIndex = 0;
      next.focus();
    }
  });
  for (const part of [places, panel]) {
    // The player would take these keys for its own.
    part.addEventListener("keydown", (event) => {
      event.stopPropagation();
      if (event.key !== "Escape") return;
      chosen = [];
      render();
    });
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    byKeyboard = false;
    if (typed.value.trim()) move(typed.value);
  });

  return {
    refused,
    isAttached: () => panel.isConnected,
    remove: () => [panel, places].forEach((part) => part.remove()),
    attach() {
      told.hidden = true;
      if (viewer?.lingers) root.player.clock.lingers = (turn) => viewer.lingers(view?.frames[turn] ?? {});
      root.querySelector(".player-board")?.append(places);
      root.querySelector(".player-board, .player-text, .player-page").after(panel);
    },
    attachAlone() {
      told.hidden = false;
      root.classList.add("player");
      root.replaceChildren(panel);
    },
    /** A question comes again after a break, which must not undo what has been chosen. */
    ask(latest, attempt) {
      const key = latest ? `${attempt} ${latest.number}` : "";
      if (key === asked) {
        isSent = false;
        return;
      }
      if (isSent) typed.value = "";
      asked = key;
      question = latest;
      isSent = false;
      chosen = [];
      complaint = "";
      names.replaceChildren(...(latest?.choices ?? []).slice(0, MAX_BUTTONS).map(({ name }) => element("option", { value: name })));
      if (latest) write(told, latest.told);
    },
    show(clock) {
      isCurrent = !clock || clock.position === clock.last;
      render();
    },
    place(_, drawn) {
      const hasMoved = drawn.width !== view?.width || drawn.height !== view?.height;
      view = drawn;
      if (hasMoved) layOut();
    },
  };
}
