const CATCH_UP_SECONDS = 0.4;
/** Times the usual pace. A match that is quicker still is let run ahead, since a blur shows nothing. */
const MAX_CATCH_UP = 4;
const HURRIED_TURNS_A_SECOND = 16;
const LIVE_SECONDS = 2;
const LINGER_SECONDS = 2;

/**
 * Where a replay is, as a turn with a fraction, and whether it is moving. Calls `changed` whenever either changes.
 * While it `isOpen` its match is still running, so `last` grows, and playing waits there for more.
 */
export class Clock {
  position = 0;
  playing = false;
  speed = 1;
  isOpen = false;
  hurryUntil = 0;
  /** Whether a turn needs time to be read. */
  lingers = () => false;
  #request = 0;
  #keepsUp = false;

  constructor(last, turnsPerSecond, changed) {
    Object.assign(this, { last, turnsPerSecond, changed });
  }

  get turn() {
    return Math.floor(this.position);
  }

  get isLive() {
    return this.#keepsUp && this.last - this.position <= Math.max(LIVE_SECONDS * MAX_CATCH_UP * this.turnsPerSecond, 2);
  }

  seek(turn) {
    this.position = Math.min(Math.max(turn, 0), this.last);
    this.changed();
  }

  play() {
    if (this.playing) return;
    if (this.position === this.last && !this.isOpen) this.position = 0;
    this.playing = true;
    this.#run();
    this.changed();
  }

  /** Stops on a whole turn, so that the board shows a position that really occurred. */
  pause() {
    cancelAnimationFrame(this.#request);
    this.#request = 0;
    this.playing = this.#keepsUp = false;
    this.seek(this.turn);
  }

  grow(last) {
    this.last = last;
    if (this.playing && !this.#request) this.#run();
    this.changed();
  }

  goLive() {
    this.#keepsUp = true;
    this.seek(this.last);
    this.play();
  }

  #pace() {
    const usual = this.turnsPerSecond * this.speed;
    if (this.lingers(this.turn)) return this.speed / LINGER_SECONDS;
    if (this.position < this.hurryUntil) return Math.max(usual, HURRIED_TURNS_A_SECOND);
    // A person who plays wants to see each of the others' moves.
    if (!this.#keepsUp || this.hurryUntil) return usual;
    return Math.min(Math.max(usual, (this.last - this.position) / CATCH_UP_SECONDS), MAX_CATCH_UP * usual);
  }

  #run() {
    let before = null;
    const tick = (now) => {
      // A tab in the background gets no frames: on its return, carry on rather than leap ahead.
      const seconds = Math.min((now - (before ?? now)) / 1000, 0.25);
      before = now;
      const reached = Math.min(this.position + seconds * this.#pace(), this.last);
      let turn = this.turn + 1;
      while (turn < reached && !this.lingers(turn)) turn += 1;
      this.position = Math.min(turn, reached);
      const isAtEnd = this.position === this.last;
      this.playing = !isAtEnd || this.isOpen;
      this.#keepsUp ||= isAtEnd && this.isOpen;
      this.#request = isAtEnd ? 0 : requestAnimationFrame(tick);
      this.changed();
    };
    this.#request = requestAnimationFrame(tick);
  }
}
