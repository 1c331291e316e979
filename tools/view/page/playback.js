// What all the panels of the player share: the time, whether it is passing, and the chosen unit.
import { project } from './catalog.js';
import { clamp, countWhile } from './numbers.js';
import { HAIR, WORLD } from './recording.js';
import { addressPart, keep, setAddressPart, thisVisit } from './route.js';

/** @import { Recording } from './recording.js' */

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8];

const LONGEST_STEP_MS = 250; // so that time does not leap when a hidden tab is shown again

export class Playback {
  seconds = 0;
  moment = 0;
  speed = 1;
  isPlaying = false;
  unit = WORLD;
  /** @type {(() => void)[]} */
  #followers = [];
  #request = 0;

  /**
   * @param {Recording} recording
   * @param {() => number} busiestUnit Who is chosen, if the address names no one
   */
  constructor(recording, busiestUnit) {
    this.recording = recording;
    const name = addressPart('unit');
    const named = recording.fight.units.findIndex((unit) => unit.name === name);
    this.unit = name === '' ? WORLD : named >= 0 ? named : busiestUnit();
    const kept = keep('playback', () => ({ seconds: this.seconds, speed: this.speed, isPlaying: this.isPlaying }));
    this.#place(kept?.seconds ?? (Number(addressPart('t')) || 0));
    this.speed = kept?.speed ?? 1;
    if (kept?.isPlaying) this.#run();
    thisVisit().addEventListener('abort', () => cancelAnimationFrame(this.#request));
  }

  /** @param {() => void} follower Is called now, and after every change */
  follow(follower) {
    this.#followers.push(follower);
    follower();
  }

  #announce() {
    for (const follower of this.#followers) follower();
  }

  /** @param {number} seconds */
  #place(seconds) {
    this.seconds = clamp(seconds, 0, this.recording.seconds);
    this.moment = this.recording.momentAt(this.seconds);
  }

  #run() {
    /** @type {number | undefined} */
    let before;
    /** @param {number} now */
    const advance = (now) => {
      const { moment } = this;
      this.#place(this.seconds + (Math.min(now - (before ?? now), LONGEST_STEP_MS) / 1000) * this.speed);
      before = now;
      if (this.seconds >= this.recording.seconds) return this.seek(this.seconds);
      this.#request = requestAnimationFrame(advance);
      if (moment !== this.moment) this.#announce();
    };
    this.isPlaying = true;
    this.#request = requestAnimationFrame(advance);
  }

  toggle() {
    if (this.isPlaying) return this.seek(this.seconds);
    if (this.seconds >= this.recording.seconds) this.#place(0);
    this.#run();
    this.#announce();
  }

  /**
   * Pauses at the last moment that is not after a time.
   * @param {number} seconds
   */
  seek(seconds) {
    this.goTo(this.recording.momentAt(seconds));
  }

  /** @param {number} moment */
  goTo(moment) {
    cancelAnimationFrame(this.#request);
    this.isPlaying = false;
    this.#place(this.recording.timeOf(moment));
    setAddressPart('t', this.seconds ? `${this.seconds}` : null);
    this.#announce();
  }

  get frame() {
    return Math.floor((this.recording.timeOf(this.moment) + HAIR) * project.frameRate);
  }

  /** @param {number} frames From between two frames, the first step either way is to one of them */
  step(frames) {
    const isBetween = this.recording.timeOf(this.moment) - this.frame / project.frameRate > HAIR;
    this.seek((this.frame + frames + Number(isBetween && frames < 0)) / project.frameRate);
  }

  /** @param {1 | -1} way To the next or the previous instant that the log has */
  skip(way) {
    const { log, times } = this.recording.fight;
    const passed = countWhile(log.length, (line) => log[line][0] < this.moment + Number(way > 0));
    this.goTo(way > 0 ? (log[passed]?.[0] ?? times.length - 1) : (log[passed - 1]?.[0] ?? 0));
  }

  /** @param {number} speed */
  setSpeed(speed) {
    this.speed = speed;
    this.#announce();
  }

  /** @param {number} unit Or the world */
  choose(unit) {
    this.unit = unit;
    setAddressPart('unit', this.recording.fight.units[unit]?.name ?? '');
    this.#announce();
  }
}
