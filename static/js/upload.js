// Drag and drop for a form with a .dropzone. Without this script it is a plain file field.

for (const zone of document.querySelectorAll(".dropzone")) {
  const input = zone.querySelector("input[type=file]");
  const form = input.form;
  const caption = zone.querySelector("[data-caption]");
  const problem = form.querySelector("[data-problem]");
  const invitation = [...caption.childNodes];
  let suggested = "";

  function complain(text) {
    problem.textContent = text;
    problem.hidden = !text;
  }

  function chosen() {
    const [file] = input.files;
    if (!file) return;
    const limit = Number(zone.dataset.limitMb);
    // Said here to spare the wait; the server holds the same limit.
    if (file.size > limit * 2 ** 20) {
      input.value = "";
      zone.classList.remove("chosen");
      caption.replaceChildren(...invitation);
      return complain(`${file.name} is over the limit of ${limit} MB.`);
    }
    complain("");
    zone.classList.add("chosen");
    caption.textContent = file.name;
    const name = form.elements.namedItem("name");
    const stem = file.name.replace(/(\.tar)?\.[^.]*$/i, "");
    // A whole class uploads files of the same name, so those bots are named after their authors.
    const common = /^(my[-_ ]?bot|main|bot|run|src|archive)\b/i.test(stem) || stem.startsWith(`${zone.dataset.game.replace("/", "-")}-`);
    if (!name || (name.value && name.value !== suggested)) return;
    suggested = name.value = common ? zone.dataset.author : stem;
  }

  input.addEventListener("change", chosen);
  // The whole window is the target, so that a near miss does not make the browser open the file.
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("over");
  });
  addEventListener("dragleave", () => zone.classList.remove("over"));
  addEventListener("drop", (event) => {
    const { files, items } = event.dataTransfer;
    if (!files.length) return;
    event.preventDefault();
    zone.classList.remove("over");
    if (files.length > 1 || items[0].webkitGetAsEntry()?.isDirectory) {
      return complain("Pack a folder, or several files, as a zip or tar.gz first, then drop that.");
    }
    input.files = files;
    chosen();
  });

  const button = form.querySelector("button.primary");
  const label = button.textContent;
  form.addEventListener("submit", () => Object.assign(button, { disabled: true, textContent: "Uploading…" }));
  addEventListener("pageshow", () => Object.assign(button, { disabled: false, textContent: label }));
}

// A build log stays at its newest line, unless the reader has scrolled up.
const scrolledUp = new WeakSet();
const follow = () => {
  for (const log of document.querySelectorAll("[data-follow]")) if (!scrolledUp.has(log)) log.scrollTop = log.scrollHeight;
};
document.addEventListener("scroll", ({ target: log }) => {
  if (!log.matches?.("[data-follow]")) return;
  scrolledUp[log.scrollHeight - log.scrollTop - log.clientHeight > 24 ? "add" : "delete"](log);
}, true);
document.addEventListener("live", follow);
follow();
