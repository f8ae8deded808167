/* While a game is being installed, asks for the page again and brings each game's state up to date. */
import { morph } from "./live/morph.js";

const PAUSE_MS = 1000;
const PAGE = "/games/";

async function refresh() {
  const response = await fetch(PAGE);
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const shown of document.querySelectorAll("[data-readiness]")) {
    const fresh = page.querySelector(`[data-readiness="${CSS.escape(shown.dataset.readiness)}"]`);
    shown.toggleAttribute("data-busy", Boolean(fresh?.hasAttribute("data-busy")));
    if (fresh) morph(shown, fresh);
  }
}

while (document.querySelector("[data-busy]")) {
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  // The site may be restarting, and the installation goes on when it is back.
  if (!document.hidden) await refresh().catch(() => {});
}
