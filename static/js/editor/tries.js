/* The latest try, beside the code. Each mention of a draft's file and line leads there. */
import { morph } from "../live/morph.js";
import { ask } from "./requests.js";

const POLL_MS = 400;
// As in `File "MyBot.py", line 3`, `./MyBot.cc:3:5` and `MyBot.cs(3,5)`.
const PLACE = /([\w./-]+)(?:", line |:|\()(\d+)/g;

export function createTries(root, address, draft, goTo) {
  let shown = null;
  let isFollowing = false;

  function fileIn(mention) {
    const paths = [...draft.files.keys()].filter((path) => `/${mention}`.endsWith(`/${path}`));
    return paths.sort((one, other) => other.length - one.length)[0];
  }

  function linkPlaces(node) {
    const parts = [];
    const text = node.textContent;
    let done = 0;
    for (const found of text.matchAll(PLACE)) {
      const path = fileIn(found[1]);
      if (!path) continue;
      const link = Object.assign(document.createElement("a"), { href: "#code", textContent: found[0] });
      Object.assign(link.dataset, { path, line: found[2] });
      parts.push(text.slice(done, found.index), link);
      done = found.index + found[0].length;
    }
    if (parts.length) node.replaceChildren(...parts, text.slice(done));
  }

  async function refresh() {
    const page = new DOMParser().parseFromString(await (await ask(address)).text(), "text/html");
    page.querySelectorAll("[data-places], .log [data-turn]").forEach(linkPlaces);
    morph(root, page.body);
    shown = Number(root.firstElementChild.dataset.number);
  }

  root.addEventListener("click", (event) => {
    const link = event.target.closest("a[data-line]");
    if (!link) return;
    event.preventDefault();
    goTo(link.dataset.path, Number(link.dataset.line));
  });

  return {
    /** Shows the draft's latest try until it has ended. */
    async follow() {
      if (isFollowing) return;
      isFollowing = true;
      while (shown !== draft.state.last_try || root.querySelector("[data-pending]")) {
        const before = shown;
        if (!document.hidden || shown === null) await refresh().catch(() => {});
        if (shown > draft.state.last_try) await draft.sync();
        if (shown === before) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      }
      isFollowing = false;
    },
    /** Resolves to why it was refused, if it was. */
    async start(choices) {
      try {
        return (await (await ask(address, choices)).json()).error;
      } catch (error) {
        return error.message;
      }
    },
  };
}
