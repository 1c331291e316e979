// A fight as the VM played it, indexed so that any moment is as quick to look at as any other.
import { readFight } from './data.js';
import { countWhile, groupBy } from './numbers.js';
import { Spans } from './spans.js';

/**
 * @import { Fight, Track } from './data.js'
 * @typedef {Fight['active'][number]} Mark
 * @typedef {{active: Spans<Mark>, fired: Spans<Mark>, playheads: Spans<Fight['playheads'][number]>}} Doings
 */

export const WORLD = -1;

/** Less than any two instants are apart, and more than the rounding of their times. */
export const HAIR = 7e-10;

/** @param {{from: number, to: number}} span */
const fromOf = (span) => span.from;

/** @param {{from: number, to: number}} span */
const toOf = (span) => span.to;

/** @param {Mark[]} marks */
const indexMarks = (marks) =>
  new Spans(
    marks,
    (mark) => mark[3],
    (mark) => mark[4],
  );

export class Recording {
  /** @type {Map<number, Doings>} */
  #doings = new Map();

  /** @param {number} index */
  constructor(index) {
    const fight = (this.fight = readFight(index));
    this.seconds = fight.times.at(-1) ?? 0;
    this.units = new Spans(
      fight.units.map((unit, number) => ({ ...unit, number })),
      fromOf,
      toOf,
    );
    this.boxes = new Spans(fight.boxes, fromOf, toOf);
    this.buffs = new Spans(
      fight.buffs,
      (buff) => buff[4],
      (buff) => buff[5],
    );
    /** Each team's place among them, for its colour. */
    this.teams = new Map(
      [...groupBy(fight.units, (unit) => unit.state[3] ?? 0).keys()].sort((a, b) => a - b).map((team, place) => [team, place]),
    );
  }

  /**
   * The last moment that is not after a time.
   * @param {number} seconds
   */
  momentAt(seconds) {
    const { times } = this.fight;
    return Math.max(0, countWhile(times.length, (moment) => times[moment] <= seconds + HAIR) - 1);
  }

  /** @param {number} moment May be the one after the last */
  timeOf(moment) {
    return this.fight.times[moment] ?? this.seconds;
  }

  /**
   * @param {Track} track
   * @param {number} width How many values it has at each key
   * @param {number} moment
   */
  sample(track, width, moment) {
    if (!track.length) return Array.from({ length: width }, () => 0); // of what came and went within an instant
    const stride = width + 1;
    const key = Math.max(0, countWhile(track.length / stride, (index) => track[index * stride] <= moment) - 1) * stride;
    const values = track.slice(key + 1, key + stride);
    const next = key + stride;
    if (track[key] >= moment || next >= track.length) return values;
    const start = this.timeOf(track[key]);
    const share = (this.timeOf(moment) - start) / (this.timeOf(track[next]) - start || 1);
    return values.map((value, index) => value + (track[next + 1 + index] - value) * share);
  }

  /**
   * @param {number} unit
   * @param {number} moment
   */
  stateOf(unit, moment) {
    const [health, mostHealth, team, alive] = this.sample(this.fight.units[unit].state, 4, moment);
    return { health, mostHealth, team, isAlive: alive === 1 };
  }

  /** @param {number} unit Or the world */
  doingsOf(unit) {
    let doings = this.#doings.get(unit);
    if (doings) return doings;
    const { active, fired, playheads } = this.fight;
    doings = {
      active: indexMarks(active.filter((mark) => mark[0] === unit)),
      fired: indexMarks(fired.filter((mark) => mark[0] === unit)),
      playheads: new Spans(
        playheads.filter((playhead) => playhead.unit === unit),
        fromOf,
        toOf,
      ),
    };
    this.#doings.set(unit, doings);
    return doings;
  }
}
