/* Keeps a page's live regions current over one socket, and says so when it cannot. See dashboard/live/. */
import { morph } from "./morph.js";
import { patched, SUBPROTOCOL } from "./patches.js";
import { openSocket } from "./socket.js";

const status = document.querySelector("[data-socket]");
const WORDS = {
  live: "Live updates",
  lost: "Disconnected, retrying",
  busy: "The site is busy. Reload for news.",
  refused: "No longer live. Reload the page.",
};

const latest = new Map();
const postponed = new Map();
let showing = Promise.resolve();

function say(state) {
  if (status.dataset.state === state) return;
  status.dataset.state = state;
  status.className = `badge ${state === "live" ? "good" : "warn"}`;
  status.textContent = WORDS[state];
}

function fill(region, html) {
  if (region.hasAttribute("data-frozen")) return postponed.set(region, html);
  postponed.delete(region);
  morph(region, Object.assign(document.createElement("template"), { innerHTML: html }).content);
  region.dispatchEvent(new Event("live", { bubbles: true }));
}

async function show(packed) {
  const regions = await new Response(packed.stream().pipeThrough(new DecompressionStream("deflate"))).json();
  for (const [name, news] of Object.entries(regions)) latest.set(name, typeof news === "string" ? news : patched(latest.get(name), news));
  for (const name of Object.keys(regions)) {
    const region = document.querySelector(`[data-live="${CSS.escape(name)}"]`);
    if (region) fill(region, latest.get(name));
  }
}

// A script can hold a region's news back with `data-frozen`. It then takes that off, and sends `thaw`.
document.addEventListener("thaw", ({ target }) => postponed.has(target) && fill(target, postponed.get(target)));

// A region is rendered once for a whole audience, so its forms cannot carry this visitor's token.
document.addEventListener("submit", ({ target: form }) => {
  if (form.method !== "post" || !form.closest("[data-live]") || form.elements.csrfmiddlewaretoken) return;
  const token = { type: "hidden", name: "csrfmiddlewaretoken", value: status.dataset.csrf };
  form.append(Object.assign(document.createElement("input"), token));
}, true);

const socket = openSocket(status.dataset.socket, (data) => {
  showing = showing.then(() => show(data)).then(() => socket.isOpen() && say("live"), reportError);
}, say, { protocols: [SUBPROTOCOL] });
