/* Picks out the viewer's own bot in a long table. Live updates are made for a whole audience, and leave that out. */
const { ownRow } = document.querySelector("[data-own-row]").dataset;
const rows = () => document.querySelectorAll(`tr[data-key="${CSS.escape(ownRow)}"]`);

document.addEventListener("live", () => rows().forEach((row) => row.classList.add("mine")));

const isFreshVisit = performance.getEntriesByType("navigation")[0]?.type === "navigate";
const row = document.querySelector(".standings tr.mine");
if (isFreshVisit && row && !location.search && row.getBoundingClientRect().bottom > innerHeight) {
  row.scrollIntoView({ block: "center" });
}
