// The project, and the ways to find things in it.
import { readProject } from './data.js';
import { make } from './dom.js';
import { groupBy } from './numbers.js';

/** @import { Item, Place } from './data.js' */

export const project = readProject();

/** @param {Place} place */
export function locate(place) {
  const [file, line, column] = place.split(':').map(Number);
  return { file, line, column };
}

/** @param {Place} place */
export function describePlace(place) {
  const { file, line } = locate(place);
  return `${project.files[file].path.split('/').pop()}:${line}`;
}

// An address names an item, so that it outlives an edit. Those that share a name are numbered from the second.
/** @type {Map<string, Item>} */
export const itemsByKey = new Map();
/** @type {Map<Item, string>} */
const keys = new Map();
for (const [name, namesakes] of groupBy(project.items, (item) => `${item.word} ${item.name}`))
  namesakes.forEach((item, index) => {
    const key = index ? `${index + 1} ${name}` : name;
    itemsByKey.set(key, item);
    keys.set(item, key);
  });

/** @param {Item} item */
export const keyOf = (item) => keys.get(item) ?? '';

const itemsByFile = groupBy(project.items, (item) => locate(item.place).file);

/**
 * The items whose lines hold a place, the innermost first.
 * @param {Place} place
 */
export function itemsAround(place) {
  const { file, line, column } = locate(place);
  return (itemsByFile.get(file) ?? [])
    .map((item) => ({ item, ...locate(item.place) }))
    .filter((start) => start.line <= line && line <= start.item.lastLine)
    .map((start) => ({ ...start, isAfter: Number(start.line === line && start.column > column) }))
    .sort((a, b) => a.isAfter - b.isAfter || b.line - a.line || (a.isAfter ? a.column - b.column : b.column - a.column))
    .map((start) => start.item);
}

/** @type {Map<Place, Item> | undefined} */
let mentions;

/** @param {Place} place */
export function itemNamedAt(place) {
  mentions ??= new Map(project.items.flatMap((item) => item.usedBy.map((use) => [use[1], item])));
  return mentions.get(place);
}

/**
 * @param {Item} item
 * @param {number} [line]
 */
export const addressOf = (item, line) => `#${new URLSearchParams({ item: keyOf(item), ...(line && { line: `${line}` }) })}`;

/** @param {Place} place */
export function addressOfPlace(place) {
  const { file, line } = locate(place);
  const [item] = itemsAround(place);
  return item ? addressOf(item, line) : `#${new URLSearchParams({ file: project.files[file].path, line: `${line}` })}`;
}

/** @param {Item} item */
export const linkTo = (item) => make('a', { href: addressOf(item), class: 'chip', title: item.head }, item.name);

/** @param {Item} item */
export const fightOf = (item) => (item.fight === undefined ? undefined : project.fights[item.fight]);

const FIRST_WORDS = ['scenario', 'unit', 'skill', 'buff', 'projectile', 'field', 'machine', 'behavior', 'graph', 'talents', 'relations'];

/** @param {string} word */
const rankOf = (word) => (FIRST_WORDS.includes(word) ? FIRST_WORDS.indexOf(word) - FIRST_WORDS.length : Number(word === 'test'));

const { compare } = new Intl.Collator(undefined, { numeric: true });
const sorted = [...project.items].sort((a, b) => compare(a.name, b.name));

/** The items under their words, with what people look for most at the top. */
export const shelves = [...groupBy(sorted, (item) => item.word)].sort(([a], [b]) => rankOf(a) - rankOf(b) || a.localeCompare(b));

/** @type {Record<string, string | undefined>} */
const HEADINGS = {
  const: 'constants',
  equipment: 'equipment',
  fn: 'functions',
  property: 'properties',
  relations: 'relations',
  talents: 'talent trees',
  var: 'variables',
};

/** @param {string} word */
export const headingOf = (word) => HEADINGS[word] ?? `${word.replace('_', ' ')}s`;
