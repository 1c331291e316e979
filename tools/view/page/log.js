// What happened, as `cantrip run` prints it. It follows the playhead, and a line that has an account opens it.
import { button, make, onKey, panel } from './dom.js';
import { countWhile } from './numbers.js';
import { keep, keepScroll } from './route.js';
import { VirtualList } from './virtual_list.js';

/** @import { Playback } from './playback.js' */

const ROW = 21;

/** One that stands alone, unlike that of `orc#2`. */
const NUMBER = /(?<=^|[\s(])(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)(?=$|[\s,)])/;

export class Log {
  #playback;
  #explain;
  /** The line that was last clicked or stepped to. */
  #picked = -1;
  /** Its rows are indexes of the fight's log. @type {VirtualList<number>} */
  #list = new VirtualList(
    { tabindex: 0, role: 'group', 'aria-label': 'Log' },
    { heightOf: () => ROW, build: (line) => this.#buildRow(line), update: (element, line) => this.#updateRow(element, line) },
  );

  /**
   * @param {Playback} playback
   * @param {(account: number) => void} explain
   */
  constructor(playback, explain) {
    this.#playback = playback;
    this.#explain = explain;
    const { log, texts } = playback.recording.fight;
    const filter = make('input', { type: 'search', placeholder: 'Filter', 'aria-label': 'Filter the log', spellcheck: 'false' });
    const chosen = { clips: false, unit: false };
    const kept = keep('logFilter', () => ({ text: filter.value, chosen }));
    Object.assign(chosen, kept?.chosen);
    filter.value = kept?.text ?? '';

    const narrow = () => {
      const wanted = filter.value.trim().toLowerCase();
      const isWanted = texts.map((text) => (chosen.clips || !text.startsWith(' ')) && (!wanted || text.toLowerCase().includes(wanted)));
      this.#list.setRows([...log.keys()].filter((line) => isWanted[log[line][1]] && (!chosen.unit || log[line][2] === playback.unit)));
      this.#follow();
    };
    filter.addEventListener('input', narrow);

    /** @type {(name: keyof typeof chosen, label: string, title: string) => HTMLElement} */
    const buildToggle = (name, label, title) => {
      const flip = () => {
        toggle.ariaPressed = `${(chosen[name] = !chosen[name])}`;
        narrow();
      };
      const toggle = button({ class: 'toggle', title, 'aria-pressed': `${chosen[name]}` }, flip, label);
      return toggle;
    };

    const toggles = [
      buildToggle('unit', 'This unit', 'Only what is about the chosen unit'),
      buildToggle('clips', 'Clips', 'Show clips too'),
    ];
    this.element = panel('log', [make('h2', '', 'Log'), filter, ...toggles], this.#list.element);
    this.#list.element.addEventListener('keydown', (event) =>
      onKey(event, { ArrowDown: () => this.#step(1), ArrowUp: () => this.#step(-1) }),
    );
    narrow();
    queueMicrotask(() => this.#follow());
    keepScroll('log', this.#list.element);

    let { unit, moment } = playback;
    playback.follow(() => {
      if (chosen.unit && unit !== playback.unit) narrow();
      else if (moment !== playback.moment) this.#follow();
      ({ unit, moment } = playback);
    });
  }

  /** The picked row while time stays at it; or else the last that has happened. */
  get #currentRow() {
    const { rows } = this.#list;
    const { log } = this.#playback.recording.fight;
    const { moment } = this.#playback;
    const isAtPicked = log[this.#picked]?.[0] === moment;
    return countWhile(rows.length, (row) => (isAtPicked ? rows[row] <= this.#picked : log[rows[row]][0] <= moment)) - 1;
  }

  #follow() {
    const { rows } = this.#list;
    const row = Math.max(this.#currentRow, 0);
    this.#list.reveal(row, rows[row] === this.#picked ? 0 : 2 * ROW);
  }

  /** @param {number} line */
  #pick(line) {
    const [moment, , , account] = this.#playback.recording.fight.log[line];
    this.#picked = line;
    this.#playback.goTo(moment);
    this.#follow();
    if (account >= 0) this.#explain(account);
  }

  /** @param {1 | -1} way */
  #step(way) {
    const line = this.#list.rows[this.#currentRow + way];
    if (line !== undefined) this.#pick(line);
  }

  /** @param {number} line */
  #buildRow(line) {
    const { recording } = this.#playback;
    const [moment, words, , account] = recording.fight.log[line];
    const text = recording.fight.texts[words];
    const number = NUMBER.exec(text) ?? { index: 0, 0: text };
    const why = make('span', { class: 'why', title: 'Why?', role: 'link' }, number[0]);
    const pieces = account < 0 ? [text] : [text.slice(0, number.index), why, text.slice(number.index + number[0].length)];
    const row = make(
      'div',
      { class: text.startsWith(' ') ? 'event is-clip' : 'event', title: text.trim() },
      make('time', '', `${recording.timeOf(moment).toFixed(3)}s`),
      make('span', 'words', ...pieces),
    );
    row.addEventListener('click', () => this.#pick(line));
    return row;
  }

  /**
   * @param {HTMLElement} element
   * @param {number} line
   */
  #updateRow(element, line) {
    element.classList.toggle('is-future', this.#playback.recording.fight.log[line][0] > this.#playback.moment);
    element.classList.toggle('is-current', line === this.#list.rows[this.#currentRow]);
  }
}
