// The source of an item, or of a file, with one line marked.
import { addressOf, addressOfPlace, describePlace, itemNamedAt, itemsAround, locate, project } from './catalog.js';
import { fill, make } from './dom.js';
import { highlight } from './highlight.js';
import { keepScroll } from './route.js';

/**
 * @import { Item, Place } from './data.js'
 * @import { Piece } from './highlight.js'
 */

const REACH = 1000; // lines on each side of the one that is asked for

/** @type {Piece[][][]} */
const highlighted = [];

/** @param {number} file */
const linesOf = (file) => (highlighted[file] ??= highlight(project.files[file].path, project.files[file].text));

/**
 * @param {number} file
 * @param {number} line
 */
function buildLine(file, line) {
  let column = 1;
  const pieces = linesOf(file)[line - 1].map(({ text, kind }) => {
    const named = kind && itemNamedAt(`${file}:${line}:${column}`);
    column += [...text].length;
    if (named) return make('a', { href: addressOf(named), class: kind, title: named.head, tabindex: -1 }, text);
    return kind && kind !== 'name' ? make('span', kind, text) : text;
  });
  return make('div', { class: 'line', 'data-line': line }, make('code', '', ...pieces));
}

export class SourceView {
  /** Names the file and the line, and leads to them. */
  link = make('a', 'place');
  element = make('div', { class: 'source', tabindex: 0, role: 'group', 'aria-label': 'Source' });
  #range = { file: -1, first: 0, last: 0 };
  /** @type {HTMLElement[]} */
  #lines = [];
  #home;

  /** @param {Item} [home] What it shows at first, and whenever a place is in it */
  constructor(home) {
    this.#home = home;
    keepScroll('source', this.element);
    if (home) this.#open(home.place);
  }

  /** @param {Place} place */
  #open(place) {
    const { file, line } = locate(place);
    const around = itemsAround(place);
    const inner = this.#home && around.includes(this.#home) ? this.#home : around[0];
    const item = /\.[ct]sv$/i.test(project.files[file].path) ? undefined : inner; // a row cannot be read without its headings
    const first = Math.max(item ? locate(item.place).line : 1, line - REACH);
    const end = Math.min(item?.lastLine ?? Infinity, linesOf(file).length);
    const last = Math.min(end, line + REACH);
    this.link.textContent = describePlace(place);
    this.link.title = `${project.files[file].path}:${line}`;
    this.link.href = addressOfPlace(place);
    if (file === this.#range.file && first === this.#range.first && last === this.#range.last) return;
    this.#range = { file, first, last };
    this.#lines = Array.from({ length: last - first + 1 }, (_, index) => buildLine(file, first + index));
    const more = last < end && make('a', { class: 'hint', href: addressOfPlace(`${file}:${last + 1}:1`) }, 'Show the lines that follow');
    fill(this.element, [make('div', 'lines', ...this.#lines, more)]);
  }

  /** @param {Place} place */
  show(place) {
    this.#open(place);
    this.element.querySelector('.is-marked')?.classList.remove('is-marked');
    const line = this.#lines[locate(place).line - this.#range.first];
    if (!line) return;
    line.classList.add('is-marked');
    const centre = () => {
      const { scrollTop, clientHeight } = this.element;
      if (line.offsetTop < scrollTop || line.offsetTop + 2 * line.offsetHeight > scrollTop + clientHeight)
        this.element.scrollTop = line.offsetTop - clientHeight / 3;
    };
    if (this.element.isConnected) centre();
    else queueMicrotask(centre);
  }

  /** @param {Place[]} places What is under way */
  light(places) {
    const lit = new Set(places.map(locate).flatMap(({ file, line }) => (file === this.#range.file ? line : [])));
    this.#lines.forEach((line, index) => line.classList.toggle('is-running', lit.has(this.#range.first + index)));
  }
}
