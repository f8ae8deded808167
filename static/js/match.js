/* The match page: keeps each log in step with the replay, and fills itself in when a match that it waited for ends. */
import { morph } from "./live/morph.js";

const match = document.getElementById("match");
const timings = new WeakMap();

function follow(log, turn) {
  const passages = [...log.querySelectorAll("[data-turn]")];
  const latest = passages.findLast((passage) => Number(passage.dataset.turn) <= turn);
  const before = log.querySelector("[aria-current]");
  if (latest !== before) before?.removeAttribute("aria-current");
  if (latest && latest !== before) {
    latest.setAttribute("aria-current", "true");
    const text = latest.parentElement;
    text.scrollTop = latest.offsetTop - text.clientHeight / 3;
  }
  if (!timings.has(log)) timings.set(log, log.dataset.ms.split(" "));
  const taken = timings.get(log)[turn - 1];
  log.querySelector("[data-taken]").textContent = taken ? `Turn ${turn} took ${taken} ms.` : "";
}

match.addEventListener("turn", ({ detail }) => match.querySelectorAll("[data-ms]").forEach((log) => follow(log, detail.turn)));

// The player moves apart colours that are too alike, and the result must agree with the board.
// On every turn, since a live match's end brings a fresh result and a fresh player.
match.addEventListener("turn", ({ target }) => {
  target.dataset.seatHues?.split(" ").forEach((hue, seat) => {
    match.querySelector(`#result [data-seat="${seat}"] .bot`)?.style.setProperty("--hue", hue);
  });
});

match.addEventListener("click", ({ target }) => {
  const passage = target.closest(".log [data-turn]");
  const clock = match.querySelector("replay-player")?.player?.clock;
  if (!passage || !clock || !getSelection().isCollapsed) return;
  clock.pause();
  clock.seek(Number(passage.dataset.turn));
});

async function refresh() {
  const response = await fetch(location.href).catch(() => null);
  if (response?.status === 404) return match.removeAttribute("data-waiting");
  const page = (await response?.text().catch(() => "")) ?? "";
  const fresh = new DOMParser().parseFromString(page, "text/html").getElementById("match");
  if (!fresh) return;
  match.toggleAttribute("data-waiting", fresh.hasAttribute("data-waiting"));
  morph(match, fresh);
}

match.addEventListener("progress", ({ detail }) => detail.hasEnded && refresh());

// Until a live player has a socket, nothing else would tell of the match.
while (match.hasAttribute("data-waiting")) {
  await new Promise((resolve) => setTimeout(resolve, 1500));
  if (!document.hidden && !match.querySelector("replay-player[live]")) await refresh();
}
