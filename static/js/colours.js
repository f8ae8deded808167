// Canvas and chart code needs plain rgb(), but the stylesheet speaks light-dark() and OKLCH.
const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

/** A token such as "--muted" in the theme of `within`; ask again on the window's "themechange" event. */
export function colour(token, className = "", within = document.body) {
  const probe = Object.assign(document.createElement("span"), { className, hidden: true });
  probe.style.color = `var(${token})`;
  within.append(probe);
  pixel.fillStyle = getComputedStyle(probe).color;
  probe.remove();
  pixel.fillRect(0, 0, 1, 1);
  const [red, green, blue] = pixel.getImageData(0, 0, 1, 1).data;
  return `rgb(${red}, ${green}, ${blue})`;
}

export const botColour = (hue, within) => colour("--bot", `hue-${hue}`, within);
