// A list that has elements only for the rows in sight.
import { make } from './dom.js';
import { countWhile } from './numbers.js';

const MARGIN = 80;

/** @template Row */
export class VirtualList {
  /** @type {Row[]} */
  rows = [];
  #tops = [0];
  /** @type {Map<number, HTMLElement>} */
  #shown = new Map();
  #sheet = make('div', 'sheet');
  #kind;

  /**
   * @param {Record<string, string | number>} attributes
   * @param {object} kind
   * @param {(row: Row) => number} kind.heightOf
   * @param {(row: Row, index: number) => HTMLElement} kind.build
   * @param {(element: HTMLElement, row: Row, index: number) => void} kind.update For what changes while a row is in sight
   */
  constructor(attributes, kind) {
    this.#kind = kind;
    this.element = make('div', attributes, this.#sheet);
    this.element.classList.add('virtual');
    this.element.addEventListener('scroll', () => this.update());
    new ResizeObserver(() => this.update()).observe(this.element);
  }

  /** @param {Row[]} rows */
  setRows(rows) {
    this.rows = rows;
    this.#tops = [0];
    rows.forEach((row, index) => this.#tops.push(this.#tops[index] + this.#kind.heightOf(row)));
    this.#sheet.style.height = `${this.#tops[rows.length]}px`;
    this.#sheet.replaceChildren();
    this.#shown.clear();
    this.update();
  }

  update() {
    const { scrollTop, clientHeight } = this.element;
    const first = countWhile(this.rows.length, (index) => this.#tops[index + 1] < scrollTop - MARGIN);
    const end = countWhile(this.rows.length, (index) => this.#tops[index] < scrollTop + clientHeight + MARGIN);
    for (const [index, element] of this.#shown) {
      if (index >= first && index < end) continue;
      if (element.contains(document.activeElement)) this.element.focus({ preventScroll: true });
      element.remove();
      this.#shown.delete(index);
    }
    // The elements stay in the order of their rows, for Tab and for screen readers.
    for (let index = end - 1; index >= first; index--) {
      let element = this.#shown.get(index);
      if (!element) {
        element = this.#kind.build(this.rows[index], index);
        element.style.top = `${this.#tops[index]}px`;
        element.style.height = `${this.#tops[index + 1] - this.#tops[index]}px`;
        this.#sheet.insertBefore(element, this.#shown.get(index + 1) ?? null);
        this.#shown.set(index, element);
      }
      this.#kind.update(element, this.rows[index], index);
    }
  }

  /**
   * Scrolls no further than it takes to show a row.
   * @param {number} index
   * @param {number} below Room to leave under it
   */
  reveal(index, below = 0) {
    const { scrollTop, clientHeight } = this.element;
    if (index >= 0 && index < this.rows.length)
      this.element.scrollTop = Math.min(this.#tops[index], Math.max(scrollTop, this.#tops[index + 1] + below - clientHeight));
    this.update();
  }
}
