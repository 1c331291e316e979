// The top of a screen.
import { fill, make, part, prose } from './dom.js';
import { project } from './catalog.js';

/**
 * @import { Item } from './data.js'
 * @import { Child } from './dom.js'
 */

/**
 * @param {string} word
 * @param {string} name
 * @param {Child[]} rest
 */
export function setHeading(word, name, ...rest) {
  document.title = name === project.title ? name : `${name} · ${project.title}`;
  fill(part('heading'), [make('span', 'word', word), make('h1', { title: name }, name), ...rest]);
}

/** @param {Item} item */
export function docsOf(item) {
  const paragraphs = item.doc.split(/\n\s*\n/).map((paragraph) => make('p', '', ...prose(paragraph)));
  return item.doc !== '' && make('div', 'docs', ...paragraphs);
}
