/* Picks out the viewer's own bot in a long table. Live updates are made for a whole audience, and leave that out. */
const button = document.querySelector("[data-own-row]");
const ownRows = () => (button ? document.querySelectorAll(`tr[data-key="${CSS.escape(button.dataset.ownRow)}"]`) : []);

function reveal(row) {
  if (row?.getBoundingClientRect().bottom > innerHeight) row.scrollIntoView({ block: "center" });
}

document.addEventListener("live", () => ownRows().forEach((row) => row.classList.add("mine")));
// On the bot's own page, the button loads nothing.
button?.addEventListener("click", () => button.pathname === location.pathname && button.search === location.search && reveal(ownRows()[0]));

const isFreshVisit = performance.getEntriesByType("navigation")[0]?.type === "navigate";
const isAskedFor = location.hash === "#mine" || new URLSearchParams(location.search).has("around");
if (isFreshVisit && isAskedFor) reveal(document.querySelector("tr.mine"));
else if (isFreshVisit && !location.search && !button?.hasAttribute("data-only-when-asked")) reveal(document.querySelector(".standings tr.mine"));
