/** Where a replay is, as a turn with a fraction, and whether it is moving. Calls `changed` whenever either changes. */
export class Clock {
  position = 0;
  playing = false;
  speed = 1;
  #request = 0;

  constructor(last, turnsPerSecond, changed) {
    Object.assign(this, { last, turnsPerSecond, changed });
  }

  get turn() {
    return Math.floor(this.position);
  }

  seek(turn) {
    this.position = Math.min(Math.max(turn, 0), this.last);
    this.changed();
  }

  play() {
    if (this.playing) return;
    if (this.position === this.last) this.position = 0;
    this.playing = true;
    let before = null;
    const tick = (now) => {
      // A tab in the background gets no frames: on its return, carry on rather than leap ahead.
      const seconds = Math.min((now - (before ?? now)) / 1000, 0.25);
      before = now;
      this.position = Math.min(this.position + seconds * this.turnsPerSecond * this.speed, this.last);
      this.playing = this.position < this.last;
      if (this.playing) this.#request = requestAnimationFrame(tick);
      this.changed();
    };
    this.#request = requestAnimationFrame(tick);
    this.changed();
  }

  /** Stops on a whole turn, so that the board shows a position that really occurred. */
  pause() {
    cancelAnimationFrame(this.#request);
    this.playing = false;
    this.seek(this.turn);
  }
}
