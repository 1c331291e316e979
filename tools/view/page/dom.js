// Makes elements. Whatever is given as a child becomes a text node, so that nothing from a project is read as markup.

/** @typedef {Node | string | null | undefined | false} Child */

export const SVG = 'http://www.w3.org/2000/svg';

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string | number>} attributes A string is its classes
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, attributes = '', ...children) {
  const element = document.createElement(tag);
  if (typeof attributes !== 'string') for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  else if (attributes) element.className = attributes;
  fill(element, children);
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children In place of those that it has
 */
export function fill(element, children) {
  element.replaceChildren();
  for (const child of children) if (child) element.append(child);
}

/**
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @param {string} id Of an element of body.html */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** Outlines on a grid of 16. */
const ICONS = {
  play: 'M5 3l8 5-8 5z',
  pause: 'M5.5 3v10M10.5 3v10',
  start: 'M4 3v10M12 3.5L6.5 8l5.5 4.5z',
  end: 'M12 3v10M4 3.5L9.5 8 4 12.5z',
  back: 'M10 3.5L5.5 8l4.5 4.5',
  forward: 'M6 3.5L10.5 8 6 12.5',
  plus: 'M8 3.5v9M3.5 8h9',
  minus: 'M3.5 8h9',
  fit: 'M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10',
  enlarge: 'M9.5 2.5h4v4M13.5 2.5L9 7M6.5 13.5h-4v-4M2.5 13.5L7 9',
  sidebar: 'M2 3h12v10H2zM6 3v10',
  keys: 'M1.5 4h13v8h-13zM4.5 6.7h.1M8 6.7h.1M11.5 6.7h.1M5.5 9.5h5',
  passed: 'M3.5 8.5l3 3 6-7',
  failed: 'M4 4l8 8M12 4l-8 8',
  picture: 'M6 2h4v3.5H6zM2 10.5h4V14H2zM10 10.5h4V14h-4zM8 5.5V8M4 10.5V8h8v2.5',
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const svg = document.createElementNS(SVG, 'svg');
  svg.setAttribute('viewBox', '0 0 16 16');
  svg.setAttribute('class', `icon icon-${name}`);
  svg.setAttribute('aria-hidden', 'true');
  svg.appendChild(document.createElementNS(SVG, 'path')).setAttribute('d', ICONS[name]);
  return svg;
}

/**
 * @param {string | Record<string, string | number>} attributes
 * @param {() => void} act
 * @param {Child[]} children
 */
export function button(attributes, act, ...children) {
  const element = make('button', attributes, ...children);
  element.addEventListener('click', act);
  return element;
}

/**
 * @param {keyof typeof ICONS} name
 * @param {string} label
 * @param {() => void} act
 */
export const iconButton = (name, label, act) => button({ class: 'tool', title: label, 'aria-label': label }, act, icon(name));

/**
 * @param {string} label
 * @param {[value: string | number, text: string][]} options
 * @param {(value: string) => void} choose
 */
export function menu(label, options, choose) {
  const element = make('select', { 'aria-label': label, title: label });
  for (const [value, text] of options) element.append(make('option', { value }, text));
  element.addEventListener('change', () => choose(element.value));
  return element;
}

/**
 * @param {string} classes
 * @param {Child[]} heading
 * @param {Child[]} body
 */
export const panel = (classes, heading, ...body) => make('section', `panel ${classes}`, make('header', 'bar', ...heading), ...body);

/** @param {string} text With `code` in backticks */
export const prose = (text) => text.split(/`([^`]*)`/).map((piece, index) => (index % 2 ? make('code', '', piece) : piece));

/**
 * @param {Event} event
 * @param {string} selector
 */
export const closest = (event, selector) => (event.target instanceof Element ? event.target.closest(selector) : null);

/**
 * Runs the action that has the name of the key, unless the key is being typed or something nearer has used it.
 * @param {KeyboardEvent} event
 * @param {Record<string, (() => void) | undefined>} actions
 */
export function onKey(event, actions) {
  const act = actions[event.key];
  if (!act || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const field = closest(event, 'input[type=text], input[type=search], select, dialog');
  if (field && field !== event.currentTarget) return;
  event.preventDefault();
  act();
}
