/* The match page: fills itself in when a match that it was waiting for ends. */
import { morph } from "./live/morph.js";

const match = document.getElementById("match");

// Trial and practice matches belong to no competition, so there is no socket to tell of them.
while (match.hasAttribute("data-waiting")) {
  await new Promise((resolve) => setTimeout(resolve, 1500));
  if (document.hidden) continue;
  const page = await fetch(location.href).then((response) => response.text()).catch(() => "");
  const fresh = new DOMParser().parseFromString(page, "text/html").getElementById("match");
  if (!fresh) continue;
  match.toggleAttribute("data-waiting", fresh.hasAttribute("data-waiting"));
  morph(match, fresh);
}
