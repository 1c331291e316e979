// Where the reader is. The address has what is worth sending to someone; the history's entry has the rest, such as scrolling
// and zoom, so that going back and reloading both find things as they were left.
import { closest } from './dom.js';

const SETTLING_MS = 400; // browsers limit how often the history may be written

/** @type {Map<string, () => unknown>} */
const pageReaders = new Map();
/** @type {Map<string, () => unknown>} */
const screenReaders = new Map();
/** @type {Record<string, any>} */
let recalled = history.state ?? {};
let address = new URLSearchParams(location.hash.slice(1));
let visit = new AbortController();
let settling = 0;
let showScreen = () => {};

/**
 * Gives what `read` gave when this screen was last left, or undefined.
 * @template Value
 * @param {string} name
 * @param {() => Value} read
 * @returns {Value | undefined}
 */
export function keep(name, read) {
  screenReaders.set(name, read);
  const value = recalled[name];
  delete recalled[name];
  return value;
}

/**
 * The same for what outlives a screen, which only a reload takes away.
 * @template Value
 * @param {string} name
 * @param {() => Value} read
 * @returns {Value | undefined}
 */
export function keepAlways(name, read) {
  pageReaders.set(name, read);
  return recalled[name];
}

/**
 * @param {string} name
 * @param {HTMLElement} element
 */
export function keepScroll(name, element) {
  const place = keep(name, () => [element.scrollLeft, element.scrollTop]);
  if (place) queueMicrotask(() => element.scrollTo(place[0], place[1]));
}

export function savePlace() {
  clearTimeout(settling);
  const state = Object.fromEntries([...pageReaders, ...screenReaders].map(([name, read]) => [name, read()]));
  history.replaceState(state, '', `#${address}`);
}

function saveSoon() {
  clearTimeout(settling);
  settling = setTimeout(savePlace, SETTLING_MS);
}

/** @param {string} name */
export const addressPart = (name) => address.get(name);

/**
 * Changes the address without a new step in the history.
 * @param {string} name
 * @param {string | null} value
 */
export function setAddressPart(name, value) {
  if (value === address.get(name)) return;
  if (value === null) address.delete(name);
  else address.set(name, value);
  saveSoon();
}

/** Is aborted when the reader leaves this screen. */
export const thisVisit = () => visit.signal;

function arrive() {
  clearTimeout(settling);
  visit.abort();
  visit = new AbortController();
  screenReaders.clear();
  recalled = { ...history.state };
  address = new URLSearchParams(location.hash.slice(1));
  showScreen();
}

/** @param {string} hash */
export function goTo(hash) {
  savePlace();
  if (hash !== `#${address}`) history.pushState(null, '', hash);
  arrive();
}

/** @param {() => void} show Is called now, and whenever the reader moves */
export function followAddress(show) {
  showScreen = show;
  addEventListener('popstate', arrive);
  addEventListener('beforeunload', savePlace);
  // Nothing warns of the Back button, so the entry is kept up to date.
  for (const type of ['pointerup', 'keyup', 'wheel']) addEventListener(type, saveSoon, { passive: true });
  addEventListener('click', (event) => {
    const hash = closest(event, 'a[href^="#"]')?.getAttribute('href');
    if (!hash || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    goTo(hash);
  });
  arrive();
}
