/* The other half of dashboard/live/patches.py. */
export const SUBPROTOCOL = "ringside.patches";

export function patched(before, patch) {
  const old = before.match(/[^>,]*[>,]|[^>,]+/g) ?? [];
  return patch.map((step) => (typeof step === "string" ? step : old.slice(step[0], step[0] + step[1]).join(""))).join("");
}
