/* <replay-player> and <map-preview>, which fetch what they show. See templates/player/. */
import { createBoard } from "./board.js";
import { element } from "./elements.js";
import { createFallback, createPagePlayer } from "./page.js";
import { distinctHues, palette } from "./palette.js";
import { createPlayer, readReplay } from "./player.js";

const PREFIX = "data-player-";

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

/** A player for the match that an element's `data-player-…` attributes describe. */
export function playerFor(item, attributes) {
  const given = [...item.attributes].filter(({ name }) => name.startsWith(PREFIX)).map(({ name, value }) => [name.slice(PREFIX.length), value]);
  return element("replay-player", { ...Object.fromEntries(given), ...attributes });
}

class ReplayPlayer extends HTMLElement {
  async connectedCallback() {
    this.life = new AbortController();
    try {
      await this.#play(this.life.signal);
    } catch (error) {
      this.#giveUp(`The replay could not be played. ${error.message}`);
    }
  }

  disconnectedCallback() {
    this.life.abort();
    this.player?.destroy();
    this.player = null;
  }

  async #play(signal) {
    const options = {
      hues: this.getAttribute("hues")?.match(/\d+/g)?.map(Number),
      autoplay: this.getAttribute("autoplay") || this.hasAttribute("autoplay"),
      seconds: Number(this.getAttribute("seconds")) || Infinity,
      main: this.hasAttribute("main"),
      page: this.getAttribute("page"),
    };
    const showing = Promise.all([loadViewer(this), loadPage(this)]);
    if (this.hasAttribute("live")) {
      const [[viewer, page], { followLive }] = await Promise.all([showing, import("./live.js")]);
      if (signal.aborted) return;
      const state = await followLive(this, viewer, this.hasAttribute("follows-live") ? page : null, options, signal);
      if (signal.aborted) return;
      this.removeAttribute("live");
      if (state !== "done") return this.#giveUp("The match was stopped, and has no result.");
    }
    const loading = [fetch(this.getAttribute("src")).then(readReplay), loadText(this.getAttribute("record")), loadDrawings(this.getAttribute("drawings"))];
    const [[viewer, page], replay, record, drawings] = await Promise.all([showing, ...loading]);
    if (signal.aborted) return;
    // The page may tell apart seats that the replay calls by one name.
    JSON.parse(this.getAttribute("names"))?.forEach((name, seat) => replay.seats[seat] && (replay.seats[seat].name = name));
    if (this.player?.complete) return this.player.complete(replay, record, drawings);
    Object.assign(options, { drawings, from: this.player?.place });
    this.player?.destroy();
    const problem = this.getAttribute("problem");
    if (page) this.player = createPagePlayer(this, replay, page, record, options);
    else if (problem && !viewer) this.player = createFallback(this, replay, problem, options);
    else this.player = createPlayer(this, replay, viewer, options);
  }

  #giveUp(message) {
    this.player?.destroy();
    this.replaceChildren(element("p", { class: "player-waiting", role: "alert" }, message));
    this.dispatchEvent(new Event("ended", { bubbles: true }));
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
