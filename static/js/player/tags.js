/* <replay-player> and <map-preview>, which fetch what they show. See templates/player/. */
import { createBoard } from "./board.js";
import { element } from "./elements.js";
import { createFallback, createPagePlayer } from "./page.js";
import { distinctHues, palette } from "./palette.js";
import { createPlayer, readReplay } from "./player.js";

function loadViewer(tag) {
  const address = tag.getAttribute("viewer");
  return address ? import(new URL(address, document.baseURI)) : null;
}

async function loadText(address) {
  const response = address && (await fetch(address));
  return response?.ok ? response.text() : null;
}

/** An export keeps a game's page as text, since a static host would give it an origin if it were opened by itself. */
async function loadPage(tag) {
  const src = tag.getAttribute("frame");
  return src && (src.endsWith(".txt") ? { srcdoc: await loadText(src) } : { src });
}

/** The replay plays even if they cannot be had. */
async function loadDrawings(address) {
  try {
    return address ? JSON.parse(await loadText(address)) : [];
  } catch {
    return null;
  }
}

class ReplayPlayer extends HTMLElement {
  async connectedCallback() {
    try {
      const loading = [fetch(this.getAttribute("src")).then(readReplay), loadViewer(this), loadPage(this), loadText(this.getAttribute("record"))];
      const [drawings, replay, viewer, page, record] = await Promise.all([loadDrawings(this.getAttribute("drawings")), ...loading]);
      if (!this.isConnected) return;
      this.player?.destroy();
      // The page may tell apart seats that the replay calls by one name.
      JSON.parse(this.getAttribute("names"))?.forEach((name, seat) => replay.seats[seat] && (replay.seats[seat].name = name));
      const options = {
        hues: this.getAttribute("hues")?.match(/\d+/g)?.map(Number),
        autoplay: this.getAttribute("autoplay") || this.hasAttribute("autoplay"),
        seconds: Number(this.getAttribute("seconds")) || Infinity,
        main: this.hasAttribute("main"),
        page: this.getAttribute("page"),
        drawings,
      };
      const problem = this.getAttribute("problem");
      if (page) this.player = createPagePlayer(this, replay, page, record, options);
      else if (problem && !viewer) this.player = createFallback(this, replay, problem, options);
      else this.player = createPlayer(this, replay, viewer, options);
    } catch (error) {
      const message = `The replay could not be played. ${error.message}`;
      this.replaceChildren(element("p", { class: "player-waiting", role: "alert" }, message));
      this.dispatchEvent(new Event("ended", { bubbles: true }));
    }
  }

  disconnectedCallback() {
    this.player?.destroy();
  }
}

class MapPreview extends HTMLElement {
  async connectedCallback() {
    this.life = new AbortController();
    const { setup, frame, seats } = JSON.parse(this.getAttribute("position"));
    const names = Array.from({ length: seats }, (_, seat) => ({ name: `Seat ${seat + 1}` }));
    const board = createBoard({ setup, frames: [frame], seats: names }, await loadViewer(this));
    const hues = distinctHues(names.map(() => undefined));
    const draw = () => board.draw(0, palette(hues));
    this.classList.add("player");
    this.replaceChildren(board.node);
    new ResizeObserver(draw).observe(board.node);
    addEventListener("themechange", draw, { signal: this.life.signal });
  }

  disconnectedCallback() {
    this.life.abort();
  }
}

customElements.define("replay-player", ReplayPlayer);
customElements.define("map-preview", MapPreview);
