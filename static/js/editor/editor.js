/* The editor's page: its buttons, keys, dialogs and notices. */
import { createCode } from "./code.js";
import { Draft } from "./draft.js";
import { createTries } from "./tries.js";

const POLL_MS = 3000;
const UNPACKING_POLL_MS = 400;
const ENTRY = /^(?:.*\/)?(?:mybot|main|agent|run)\.\w+$/i;

const root = document.getElementById("editor");
const part = (name) => root.querySelector(`[data-part="${name}"]`);
const draft = new Draft(root.dataset.files, render);
const code = createCode(document.getElementById("code"), (file, text) => draft.edit(file, text));
const tries = createTries(document.getElementById("match"), root.dataset.try, draft, goTo);
const list = document.getElementById("file");
const OPEN_FILE = `${root.dataset.files}open`;
let openPath = sessionStorage.getItem(OPEN_FILE);
let problem = "";
let isStarting = false;

const openFile = () => draft.files.get(openPath);

function say(name, text) {
  const node = part(name);
  if (node.textContent !== text) node.textContent = text;
  node.hidden = !text;
}

function firstFile() {
  const texts = [...draft.files.values()].filter((file) => file.isText);
  const likely = texts.find((file) => ENTRY.test(file.path)) ?? texts.find((file) => !/\.(md|txt|toml)$/i.test(file.path));
  return (likely ?? draft.files.values().next().value)?.path;
}

function render() {
  const { state, unsaved } = draft;
  const stuck = draft.trouble || unsaved.find((file) => file.refusal)?.refusal;
  say("problem", stuck ? `${stuck}${unsaved.length ? " Your changes are kept in this tab." : ""}` : problem);
  if (!state) return;
  if (!openFile()) openPath = firstFile();
  const file = openFile();
  const conflicted = unsaved.find((each) => each.conflict);
  renderList();
  renderConflict(conflicted);
  document.getElementById("code").hidden = !file?.isText;
  if (file?.isText) code.show(file);
  say("blank", blank(file, state));
  say("news", file?.news ?? "");
  const saving = stuck || conflicted ? "Not saved" : "Saving…";
  say("saved", unsaved.length ? saving : "Saved");
  part("saved").classList.toggle("bad", saving === "Not saved" && unsaved.length > 0);
  for (const node of root.querySelectorAll("[data-newer]")) node.hidden = !state.newer;
  for (const node of root.querySelectorAll("[data-newer] span")) node.textContent = state.newer;
  for (const node of root.querySelectorAll("[data-base]")) node.textContent = state.base;
  for (const button of root.querySelectorAll("[data-needs-file]")) button.disabled = !file;
  tries.follow();
}

function blank(file, state) {
  if (state.unpacking) return `A worker is unpacking version ${state.base}… ${state.problem}`;
  if (state.problem) return `Version ${state.base} could not be opened. ${state.problem}`;
  if (!file) return "This draft has no files. Add one.";
  return file.isText ? "" : `${file.path} (${file.size.toLocaleString("en")} bytes) is not text, or is too large to edit. It goes along as it is.`;
}

function renderList() {
  const paths = [...draft.files.keys()].sort();
  if (paths.join("\n") !== [...list.options].map((option) => option.value).join("\n")) {
    list.replaceChildren(...paths.map((path) => new Option(path, path)));
  }
  if (list.value !== openPath) list.value = openPath;
}

function renderConflict(file) {
  part("conflict").hidden = !file;
  if (!file) return;
  const { revision, text, changed_by: who } = file.conflict;
  const what = revision ? `${who || "Somebody"} changed ${file.path}` : `${file.path} was renamed or deleted`;
  say("conflict-reason", `${what} in another window while you were editing it. Your changes are not saved yet.`);
  say("theirs", text ?? "");
  part("theirs").parentElement.hidden = !text;
}

function open(path) {
  openPath = path;
  sessionStorage.setItem(OPEN_FILE, path);
  render();
}

function showPane(name) {
  root.dataset.pane = name;
  for (const button of root.querySelectorAll("[data-shows]")) button.ariaPressed = button.dataset.shows === name;
}

function goTo(path, line) {
  showPane("code");
  open(path);
  code.goTo(line);
}

function report(error) {
  problem = error ?? "";
  render();
}

/** Resolves to whether the site has all that this tab shows. */
async function saveAll() {
  // A key that was pressed during the first round is saved by the second.
  const isSaved = (await draft.sync()) || (await draft.sync());
  report(isSaved ? "" : "Nothing was done, since some changes are not saved.");
  return isSaved;
}

async function tryDraft() {
  if (isStarting) return;
  isStarting = true;
  if (await saveAll()) {
    const error = await tries.start(Object.fromEntries(new FormData(part("try"))));
    report(error);
    if (!error) showPane("result");
    await draft.sync();
  }
  isStarting = false;
}

function askForName(title, name, act) {
  const dialog = part("naming");
  const form = dialog.querySelector("form");
  dialog.querySelector("h2").textContent = title;
  form.elements.path.value = name;
  say("naming-problem", "");
  form.onsubmit = async (event) => {
    event.preventDefault();
    const answer = await act(form.elements.path.value);
    say("naming-problem", answer.error ?? "");
    if (answer.error) return;
    dialog.close();
    open(answer.path);
    code.focus();
  };
  dialog.showModal();
  form.elements.path.select();
}

/** A form that acts on the whole draft names the revision that the person has before them. */
function stamp(form) {
  const { revision, newer } = draft.state;
  for (const [name, value] of Object.entries({ revision, replace: revision, latest: newer ?? 0, number: newer })) {
    if (form.elements[name]) form.elements[name].value = value;
  }
}

const conflicted = () => draft.unsaved.find((file) => file.conflict);
const actions = {
  add: () => askForName("Add a file", "", (path) => draft.add(path)),
  rename(file) {
    askForName(`Rename ${file.path}`, file.path, (path) => draft.rename(file, path));
  },
  async delete(file) {
    await draft.sync();
    const { revision } = file;
    if (confirm(`Delete ${file.path} from the draft?`)) report((await draft.delete(file, revision)).error);
  },
  "keep-mine": () => draft.keepMine(conflicted()).then(() => report()),
  "take-theirs"() {
    draft.takeTheirs(conflicted());
    report();
  },
  "keep-both": async () => report((await draft.keepBoth(conflicted())).error),
  async submit() {
    if (!(await saveAll())) return;
    stamp(part("submitting").querySelector("form"));
    part("submitting").showModal();
  },
};

root.addEventListener("click", ({ target }) => {
  const { action, shows, closes } = target.closest("button")?.dataset ?? {};
  if (action) actions[action](openFile());
  if (shows) showPane(shows);
  if (closes !== undefined) target.closest("dialog").close();
});
list.addEventListener("change", () => open(list.value));
document.getElementById("code").addEventListener("keydown", () => delete openFile()?.news);
part("try").addEventListener("submit", (event) => {
  event.preventDefault();
  tryDraft();
});
for (const form of root.querySelectorAll("form[data-stamped]")) form.addEventListener("submit", () => stamp(form));

// Before Ace, which has uses of its own for these keys.
addEventListener("keydown", (event) => {
  const action = { Enter: tryDraft, s: () => draft.sync() }[event.key];
  if (!action || !(event.ctrlKey || event.metaKey) || event.altKey || root.querySelector("dialog[open]")) return;
  event.preventDefault();
  event.stopPropagation();
  if (!event.repeat) action();
}, true);
addEventListener("beforeunload", (event) => draft.unsaved.length && event.preventDefault());
document.addEventListener("visibilitychange", () => draft.sync());
if (/Mac|iPhone|iPad/.test(navigator.platform)) part("key").textContent = "⌘ Enter";

while (true) {
  if (!document.hidden || !draft.state || draft.unsaved.length) await draft.sync();
  const isWaiting = draft.state?.unpacking && !draft.state.problem;
  await new Promise((resolve) => setTimeout(resolve, isWaiting ? UNPACKING_POLL_MS : POLL_MS));
}
