/* Keeps a page's live regions current over one socket, and says so when it cannot. See dashboard/live/. */
import { morph } from "./morph.js";

const status = document.querySelector("[data-socket]");
const SILENCE_MS = 45_000; // The server speaks every 15 s even when it has no news.
const REFUSED = 4404;
const BUSY = 1013;
const BUSY_MS = 60_000;
const WORDS = {
  live: "Live updates",
  lost: "Disconnected, retrying",
  busy: "The site is busy. Reload for news.",
  refused: "No longer live. Reload the page.",
};

const postponed = new Map();
let socket, timer;
let failures = 0;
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
  for (const [name, html] of Object.entries(regions)) {
    const region = document.querySelector(`[data-live="${CSS.escape(name)}"]`);
    if (region) fill(region, html);
  }
}

// A script can hold a region's news back with `data-frozen`. It then takes that off, and sends `thaw`.
document.addEventListener("thaw", ({ target }) => postponed.has(target) && fill(target, postponed.get(target)));

function hangUp() {
  clearTimeout(timer);
  if (!socket) return;
  socket.onclose = socket.onmessage = null;
  socket.close();
  socket = null;
}

function lost(event) {
  hangUp();
  if (event?.code === REFUSED) return say("refused");
  const busy = event?.code === BUSY;
  say(busy ? "busy" : "lost");
  const wait = busy ? BUSY_MS : Math.min(500 * 2 ** failures++, 8000);
  // The random share keeps a whole audience from returning in the same instant.
  timer = setTimeout(connect, wait * (0.5 + Math.random() / 2));
}

function connect() {
  hangUp();
  if (document.hidden) return;
  socket = new WebSocket(location.origin.replace(/^http/, "ws") + status.dataset.socket);
  timer = setTimeout(lost, SILENCE_MS);
  socket.onclose = lost;
  socket.onmessage = ({ data }) => {
    failures = 0;
    clearTimeout(timer);
    timer = setTimeout(lost, SILENCE_MS);
    showing = showing.then(() => show(data)).then(() => socket && say("live"), reportError);
  };
}

// A region is rendered once for a whole audience, so its forms cannot carry this visitor's token.
document.addEventListener("submit", ({ target: form }) => {
  if (form.method !== "post" || !form.closest("[data-live]") || form.elements.csrfmiddlewaretoken) return;
  const token = { type: "hidden", name: "csrfmiddlewaretoken", value: status.dataset.csrf };
  form.append(Object.assign(document.createElement("input"), token));
}, true);

// A hidden tab costs the server nothing, and the first message after it returns holds everything.
document.addEventListener("visibilitychange", connect);
addEventListener("online", connect);
addEventListener("offline", lost);
connect();
