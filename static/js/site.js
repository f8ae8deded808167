// Small behaviours that any page asks for with a data attribute.

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
// The server writes times, and reads those typed into forms, in the zone that this cookie names.
document.cookie = `zone=${zone}; path=/; max-age=31536000; samesite=lax`;

const moment = new Intl.DateTimeFormat("en-GB", {
  day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});
const relative = new Intl.RelativeTimeFormat("en");
const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60]];

function distance(date) {
  const seconds = (date - Date.now()) / 1000;
  const [unit, size] = UNITS.find(([, length]) => Math.abs(seconds) >= length) ?? [];
  if (!unit) return seconds > 5 ? "in under a minute" : "just now";
  return relative.format(Math.trunc(seconds / size), unit);
}

function showTimes() {
  for (const time of document.querySelectorAll("time[data-time]")) {
    const date = new Date(time.dateTime);
    if (time.dataset.time === "relative") {
      time.title = moment.format(date);
      if (time.textContent !== distance(date)) time.textContent = distance(date);
    } else if (time.dataset.zone !== zone) {
      time.dataset.zone = zone;
      time.textContent = moment.format(date);
    }
  }
}

showTimes();
setInterval(showTimes, 20000);
document.addEventListener("live", showTimes);
new MutationObserver((changes) => {
  if (changes.some((change) => [...change.addedNodes].some((node) => node instanceof Element))) showTimes();
}).observe(document.body, { childList: true, subtree: true });

// An arrow key changes a closed list at every step, so someone who is stepping through one says when to apply it.
let stepping = false;
document.addEventListener("keydown", ({ key, target }) => {
  if (!target.matches("form[data-autosubmit] select")) return;
  if (key === "Enter" && document.body.classList.contains("unapplied")) return target.form.requestSubmit();
  stepping = true;
  setTimeout(() => (stepping = false));
});
document.addEventListener("change", ({ target }) => {
  const form = target.closest("form[data-autosubmit]");
  if (stepping) document.body.classList.add("unapplied");
  else form?.requestSubmit();
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// The site carries a form out once. One that people mean to send again after Back is made a new form by each visit.
let visit = Date.now();
addEventListener("pageshow", ({ persisted }) => persisted && (visit = Date.now()));
document.addEventListener("formdata", ({ target, formData }) => {
  if ("repeatable" in target.dataset) formData.set("visit", visit);
}, true);

document.addEventListener("click", async (event) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu.contains(event.target);
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  // Plain HTTP on a classroom network has no clipboard; the selection is then the help we can give.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(source.textContent.trim());
  button.textContent = "Copied";
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-tick], [data-untick]");
  if (!button) return;
  const { tick, untick } = button.dataset;
  for (const box of button.form.querySelectorAll(`input[name="${tick ?? untick}"]`)) box.checked = Boolean(tick);
});

document.addEventListener("keydown", (event) => {
  const menu = event.key === "Escape" && document.querySelector("details.menu[open]");
  if (!menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

// A strip that is wider than the screen is scrolled to its current part once, and then left to the reader.
const centred = new WeakSet();
function centreCurrent() {
  for (const part of document.querySelectorAll(":is(.tabs, .segmented, .bracket) > [aria-current]")) {
    if (centred.has(part)) continue;
    centred.add(part);
    const [inner, outer] = [part, part.parentElement].map((node) => node.getBoundingClientRect());
    part.parentElement.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
  }
}
centreCurrent();
document.addEventListener("live", centreCurrent);
