// Each unit's health through the fight, with the spans of its buffs beneath. Dragging across it scrubs.
import { brushFor, colourOf, followTheme, themed } from './canvas.js';
import { button, closest, fill, make, setText } from './dom.js';
import { brief, groupBy, roundStep } from './numbers.js';
import { keepScroll } from './route.js';
import { VirtualList } from './virtual_list.js';

/**
 * @import { Fight } from './data.js'
 * @import { Playback } from './playback.js'
 * @typedef {{unit: number, name: string, spans?: Fight['buffs']}} Row Without spans, it is the unit's health
 */

/** @param {Row} row */
const heightOf = (row) => (row.spans ? 17 : 32);

/**
 * @param {Fight} fight
 * @returns {Row[]}
 */
function rowsOf(fight) {
  const buffs = groupBy(fight.buffs, (buff) => buff[0]);
  return fight.units.flatMap(({ name }, unit) => [
    { unit, name },
    ...[...groupBy(buffs.get(unit) ?? [], (buff) => buff[1])].map(([text, spans]) => ({ unit, name: fight.texts[text], spans })),
  ]);
}

export class Chart {
  #playback;
  #ruler = make('div', 'ruler');
  #playhead = make('div', 'needle');
  #width = 0;
  /** @type {VirtualList<Row>} */
  #list = new VirtualList(
    { tabindex: -1 },
    { heightOf, build: (row) => this.#buildRow(row), update: (element, row) => this.#updateRow(element, row) },
  );

  /** @param {Playback} playback */
  constructor(playback) {
    this.#playback = playback;
    const { recording } = playback;
    const rows = rowsOf(recording.fight);
    const body = rows.length ? this.#list.element : make('p', 'hint', 'This fight has no units.');
    this.element = make('div', 'chart', this.#ruler, body, make('div', 'track', this.#playhead));
    this.#list.setRows(rows);
    queueMicrotask(() => this.#list.reveal(rows.findIndex((row) => row.unit === playback.unit)));
    keepScroll('chart', this.#list.element);
    new ResizeObserver(() => this.#ruler.clientWidth && this.#repaint()).observe(this.#ruler);
    followTheme(() => this.#repaint());

    const scrub = (/** @type {PointerEvent} */ event) =>
      playback.seek(((event.clientX - this.#ruler.getBoundingClientRect().left) / this.#width) * recording.seconds);
    this.element.addEventListener('pointerdown', (event) => {
      if (event.button || !closest(event, 'canvas, .ruler')) return;
      this.element.setPointerCapture(event.pointerId);
      scrub(event);
    });
    this.element.addEventListener('pointermove', (event) => this.element.hasPointerCapture(event.pointerId) && scrub(event));

    let { unit } = playback;
    playback.follow(() => {
      this.#playhead.style.left = `${(100 * recording.timeOf(playback.moment)) / (recording.seconds || 1)}%`;
      if (unit === playback.unit) return this.#list.update();
      unit = playback.unit;
      this.#list.reveal(rows.findIndex((row) => row.unit === unit));
    });
  }

  #repaint() {
    const { seconds } = this.#playback.recording;
    this.#width = this.#ruler.clientWidth;
    const step = roundStep(((seconds || 1) * 48) / (this.#width || 1));
    const ticks = [];
    for (let time = 0; time <= seconds && this.#xOf(time) < this.#width - 24; time += step) {
      const tick = make('span', '', `${brief(time, 4)}s`);
      tick.style.left = `${this.#xOf(time)}px`;
      ticks.push(tick);
    }
    fill(this.#ruler, ticks);
    this.#list.setRows(this.#list.rows);
  }

  /** @param {number} seconds */
  #xOf(seconds) {
    return (seconds / (this.#playback.recording.seconds || 1)) * this.#width;
  }

  /** @param {Row} row */
  #buildRow(row) {
    const { recording } = this.#playback;
    const canvas = make('canvas');
    const brush = brushFor(canvas, this.#width, heightOf(row));
    const texts = [make('span', 'name', row.name), make('span', 'value')];
    if (row.spans) {
      this.#paintSpans(brush, row.spans);
      return make('div', 'series is-buff', make('div', { class: 'label', title: row.name }, ...texts), canvas);
    }
    const team = recording.stateOf(row.unit, 0).team;
    const colour = themed(colourOf(recording.teams, team));
    this.#paintHealth(brush, row, colour);
    const label = button({ class: 'label', title: `${row.name}, team ${team}` }, () => this.#playback.choose(row.unit), ...texts);
    label.style.setProperty('--team', colour);
    return make('div', { class: 'series', 'data-unit': row.name }, label, canvas);
  }

  /**
   * @param {HTMLElement} element
   * @param {Row} row
   */
  #updateRow(element, { unit, spans }) {
    const { recording, moment } = this.#playback;
    const { from, to } = recording.fight.units[unit];
    const held = spans?.filter((span) => span[4] <= moment && moment < span[5]);
    const stacks = held?.reduce((sum, span) => sum + span[2], 0);
    const { health, mostHealth } = recording.stateOf(unit, moment);
    const isThere = held ? held.length > 0 : from <= moment && moment < to;
    const value = held ? (held.every((span) => span[3]) ? 'dormant' : `×${stacks}`) : `${brief(health)} / ${brief(mostHealth)}`;
    setText(/** @type {Element} */ (element.querySelector('.value')), isThere ? value : '');
    element.classList.toggle('is-absent', !isThere);
    element.classList.toggle('is-chosen', unit === this.#playback.unit);
  }

  /**
   * @param {CanvasRenderingContext2D} brush
   * @param {Fight['buffs']} spans
   */
  #paintSpans(brush, spans) {
    const { recording } = this.#playback;
    for (const [, , stacks, isDormant, from, to] of spans) {
      const left = this.#xOf(recording.timeOf(from));
      const width = Math.max(this.#xOf(recording.timeOf(to)) - left - 0.5, 1.5);
      brush.fillStyle = themed(isDormant ? 'line-strong' : 'buff');
      brush.beginPath();
      brush.roundRect(left, 3, width, 11, 2);
      brush.fill();
      brush.fillStyle = themed('panel');
      if (stacks > 1 && brush.measureText(`${stacks}`).width + 6 < width) brush.fillText(`${stacks}`, left + 3, 9);
    }
  }

  /**
   * @param {CanvasRenderingContext2D} brush
   * @param {Row} row
   * @param {string} colour
   */
  #paintHealth(brush, row, colour) {
    const { recording } = this.#playback;
    const { state, from, to } = recording.fight.units[row.unit];
    const floor = heightOf(row) - 2;
    let most = 0;
    for (let key = 0; key < state.length; key += 5) most = Math.max(most, state[key + 1], state[key + 2]);
    const yOf = (/** @type {number} */ health) => floor - (Math.max(health, 0) / (most || 1)) * (floor - 4);
    const end = this.#xOf(recording.timeOf(to));
    brush.beginPath();
    for (let key = 0; key < state.length; key += 5) {
      const x = this.#xOf(recording.timeOf(state[key]));
      // A change from one moment to the next is a blow, and is drawn as a step.
      if (key && state[key] === state[key - 5] + 1) brush.lineTo(x, yOf(state[key - 4]));
      brush.lineTo(x, yOf(state[key + 1]));
    }
    brush.lineTo(end, yOf(state[state.length - 4]));
    brush.strokeStyle = brush.fillStyle = colour;
    brush.lineWidth = 1.5;
    brush.lineJoin = 'round';
    brush.stroke();
    brush.lineTo(end, floor);
    brush.lineTo(this.#xOf(recording.timeOf(from)), floor);
    brush.globalAlpha = 0.16;
    brush.fill();
  }
}
