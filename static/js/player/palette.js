import { botColour, colour } from "../colours.js";

const CORNERS = [25, 255, 150, 85, 320, 200];
const apart = (a, b) => 180 - Math.abs(Math.abs(a - b) - 180);

/** Each seat keeps its own hue unless an earlier seat's is too like it; then it takes the nearest that is not. */
export function distinctHues(wanted) {
  const taken = [];
  for (const [seat, own] of wanted.entries()) {
    const hue = own ?? CORNERS[seat % CORNERS.length];
    const room = (candidate) => Math.min(100, 300 / wanted.length, ...taken.map((other) => apart(candidate, other)));
    // The stylesheet has a colour every five degrees.
    const wheel = Array.from({ length: 72 }, (_, step) => 5 * step);
    taken.push(wheel.sort((a, b) => room(b) - room(a) || apart(a, hue) - apart(b, hue))[0]);
  }
  return taken;
}

/** The colours for a viewer, as they are in the present theme. A part of the page may have a theme of its own. */
export function palette(hues, within = document.body) {
  const theme = {
    background: colour("--board", "", within),
    text: colour("--text", "", within),
    muted: colour("--muted", "", within),
    line: colour("--line", "", within),
    font: getComputedStyle(document.body).fontFamily,
  };
  theme.dark = theme.background.match(/\d+/)[0] < 128;
  return { colours: hues.map((hue) => botColour(hue, within)), theme };
}
