// The list of everything, and the search.
import { addressOf, fightOf, headingOf, locate, project, shelves } from './catalog.js';
import { icon, make, onKey, part } from './dom.js';
import { goTo, keepAlways } from './route.js';
import { VirtualList } from './virtual_list.js';

/**
 * @import { Item } from './data.js'
 * @typedef {{item: Item} | {heading: string, count: number}} Row
 */

/** @param {string} text */
const folded = (text) => text.normalize('NFKC').toLowerCase().replaceAll('_', ' ');

/** @type {Map<Item, {name: string, all: string}>} */
const searched = new Map();

/** @param {Item} item */
function textsOf(item) {
  let texts = searched.get(item);
  if (!texts) {
    const failed = fightOf(item)?.failure ? 'failed' : '';
    const all = [item.word, headingOf(item.word), item.name, item.doc, project.files[locate(item.place).file].path, failed];
    searched.set(item, (texts = { name: folded(item.name), all: folded(all.join('\n')) }));
  }
  return texts;
}

/**
 * Items that have every word somewhere. Those that are named so come first, and the closest of them at the top.
 * @param {string} query
 * @returns {Row[]}
 */
function rowsFor(query) {
  const wanted = folded(query).trim();
  const words = wanted.split(/\s+/);

  /** @param {Item} item */
  function distanceOf(item) {
    const { name } = textsOf(item);
    return name === wanted ? 0 : name.startsWith(wanted) ? 1 : words.every((word) => name.includes(word)) ? 2 : 3;
  }

  /** @param {Item[]} items */
  const narrow = (items) =>
    items.filter((item) => words.every((word) => textsOf(item).all.includes(word))).sort((a, b) => distanceOf(a) - distanceOf(b));

  const found = shelves.map(([word, items]) => ({ word, items: wanted ? narrow(items) : items })).filter(({ items }) => items.length);
  if (wanted) found.sort((a, b) => distanceOf(a.items[0]) - distanceOf(b.items[0]));
  return found.flatMap(({ word, items }) => [{ heading: headingOf(word), count: items.length }, ...items.map((item) => ({ item }))]);
}

/**
 * @param {Row} row
 * @param {number} index
 */
function buildRow(row, index) {
  if ('heading' in row) return make('div', 'shelf', make('span', '', row.heading), make('span', '', `${row.count}`));
  const { item } = row;
  const fight = fightOf(item);
  const mark = fight && icon(fight.failure ? 'failed' : item.word === 'test' ? 'passed' : 'play');
  const attributes = { class: 'entry', id: `entry-${index}`, href: addressOf(item), title: item.name, role: 'option', tabindex: -1 };
  return make('a', attributes, make('span', '', item.name), mark);
}

export class Sidebar {
  #search = /** @type {HTMLInputElement} */ (part('search'));
  /** @type {Item | undefined} */
  #current;
  /** The row that Enter opens. */
  #cursor = -1;
  /** @type {VirtualList<Row>} */
  #list = new VirtualList(
    { id: 'entries', role: 'listbox', 'aria-label': 'Everything in the project', tabindex: 0 },
    {
      heightOf: (row) => ('item' in row ? 26 : 32),
      build: buildRow,
      update: (element, row, index) => {
        if ('item' in row) element.setAttribute('aria-selected', `${row.item === this.#current}`);
        element.classList.toggle('is-cursor', index === this.#cursor);
      },
    },
  );
  #keepsScroll;

  constructor() {
    const { element } = this.#list;
    part('no-match').after(element);
    const kept = keepAlways('sidebar', () => ({ query: this.#search.value, scroll: element.scrollTop }));
    this.search(kept?.query ?? '');
    element.scrollTop = kept?.scroll ?? 0;
    this.#keepsScroll = Boolean(kept);
    this.#search.addEventListener('input', () => this.search(this.#search.value));
    const actions = {
      ArrowDown: () => this.#moveCursor(1),
      ArrowUp: () => this.#moveCursor(-1),
      Enter: () => this.#openCursor(),
      Escape: () => this.search(''),
    };
    for (const field of [this.#search, element]) field.addEventListener('keydown', (event) => onKey(event, actions));
  }

  /** @param {string} query */
  search(query) {
    if (this.#search.value !== query) this.#search.value = query;
    this.#cursor = query ? 1 : -1;
    this.#list.element.scrollTop = 0;
    this.#list.setRows(rowsFor(query));
    part('no-match').hidden = this.#list.rows.length > 0;
  }

  focus() {
    this.#search.focus();
    this.#search.select();
  }

  /** @param {Item | undefined} item */
  mark(item) {
    this.#current = item;
    const index = this.#list.rows.findIndex((row) => 'item' in row && row.item === item);
    if (index >= 0) this.#cursor = index;
    this.#list.reveal(this.#keepsScroll ? -1 : index, this.#list.element.matches(':hover') ? 0 : 120);
    this.#keepsScroll = false;
  }

  /** @param {1 | -1} way */
  #moveCursor(way) {
    const { rows, element } = this.#list;
    let index = this.#cursor + way;
    while (rows[index] && !('item' in rows[index])) index += way;
    if (rows[index]) this.#cursor = index;
    this.#list.reveal(Math.max(index, 0));
    for (const field of [this.#search, element]) field.setAttribute('aria-activedescendant', `entry-${this.#cursor}`);
  }

  #openCursor() {
    const row = this.#list.rows[this.#cursor];
    if (!row || !('item' in row)) return;
    goTo(addressOf(row.item));
    part('screen').focus();
  }
}
