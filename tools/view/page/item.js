// The screen of a declaration: its docs, its pictures, its source and what uses it.
import { addressOf, addressOfPlace, describePlace, locate, project } from './catalog.js';
import { fill, make, panel, part } from './dom.js';
import { docsOf, setHeading } from './heading.js';
import { groupBy } from './numbers.js';
import { PictureView, sizeOf } from './picture.js';
import { inspectRelations } from './relations.js';
import { addressPart, keep, setAddressPart } from './route.js';
import { SourceView } from './source.js';
import { split } from './split.js';
import { tabs } from './tabs.js';
import { tryTalents } from './talents.js';
import { VirtualList } from './virtual_list.js';

/** @import { Item, Place } from './data.js' */

const PICTURE_SHARE = 0.6;

/** @param {[number, Place][]} uses By one item, or at the top of one file */
function buildUse(uses) {
  const [[index, place]] = uses;
  const user = project.items[index];
  const isInside = user && locate(user.place).file === locate(place).file;
  const href = isInside ? addressOf(user, locate(place).line) : addressOfPlace(place);
  const name = user?.name ?? project.files[locate(place).file].path;
  const title = `${name}\n${uses.map((use) => describePlace(use[1])).join('\n')}`;
  const count = uses.length > 1 && make('small', '', `×${uses.length}`);
  return make('a', { class: 'use', href, title }, make('small', 'kind', user?.word ?? 'file'), make('span', '', name), count);
}

/** @param {Item} item */
function usesOf(item) {
  const users = [...groupBy(item.usedBy, ([user, place]) => (user < 0 ? `file ${locate(place).file}` : user)).values()];
  const list = new VirtualList({ tabindex: -1 }, { heightOf: () => 26, build: buildUse, update: () => {} });
  list.setRows(users);
  const heading = [make('h2', '', 'Used by'), make('span', 'aside', `${users.length}`)];
  return panel('uses', heading, users.length ? list.element : make('p', 'hint', 'Nothing in the project names it.'));
}

/**
 * @param {Item} item
 * @param {number[]} pictures
 * @param {SourceView} source
 * @param {HTMLElement} inspector For what a matrix or a talent tree has to say
 */
function picturesOf(item, pictures, source, inspector) {
  const view = new PictureView('zoom', true);
  const titles = pictures.map((index) => project.pictures[index].title);
  const bar = tabs(titles, (chosen) => {
    view.show(pictures[chosen]);
    setAddressPart('picture', chosen ? `${chosen + 1}` : null);
    const { kind, item: owner } = project.pictures[view.index];
    const helper = kind === 'relations' ? inspectRelations(view) : kind === 'talents' ? tryTalents(view, owner) : null;
    if (helper) fill(inspector, [helper.element]);
    view.onSelect = (selected) => {
      const place = selected.dataset.at;
      helper?.onSelect(selected);
      if (!place) return;
      source.show(place);
      if (locate(place).file === locate(item.place).file) setAddressPart('line', `${locate(place).line}`);
    };
  });
  bar.choose(pictures[Number(addressPart('picture')) - 1] === undefined ? 0 : Number(addressPart('picture')) - 1);

  const selected = keep('selected', () => (view.selected ? view.parts.indexOf(view.selected) : -1));
  const start = view.parts.find(({ dataset }) => item.word === 'talent' && dataset.talent === item.name);
  view.select(view.parts[selected ?? -1] ?? start);
  return panel('pictures', [bar.element], view.element);
}

/**
 * Whether a picture comes out larger beside its source than above it.
 * @param {number} picture
 */
function isTall(picture) {
  const { width, height } = sizeOf(picture);
  const { clientWidth, clientHeight } = part('screen');
  const scaleIn = (/** @type {number} */ across, /** @type {number} */ down) =>
    Math.min(1, (across * clientWidth) / width, (down * clientHeight - 70) / height);
  return scaleIn(PICTURE_SHARE, 1) > scaleIn(1, PICTURE_SHARE);
}

/**
 * @param {Item} item
 * @param {SourceView} source
 */
function arrange(item, source) {
  const talent = project.talents.find((row) => project.items[row.item] === item);
  const pictures = [...new Set([...(talent ? project.items[project.talentTrees[talent.tree].item].pictures : []), ...item.pictures])];
  const text = panel('', [make('h2', '', 'Source'), source.link], source.element);
  if (!pictures.length) return split('uses beside', 'row', 0.72, text, usesOf(item));
  const inspector = make('aside', 'inspector');
  const drawn = picturesOf(item, pictures, source, inspector);
  if (!inspector.hasChildNodes() && !isTall(pictures[0]))
    return split('text below', 'column', PICTURE_SHARE, drawn, split('uses beside', 'row', 0.72, text, usesOf(item)));
  let side = item.word === 'relations' ? text : split('uses below', 'column', 0.7, text, usesOf(item));
  if (inspector.hasChildNodes()) side = split('inspector', 'column', 0.42, make('section', 'panel', inspector), side);
  return split('text beside', 'row', PICTURE_SHARE, drawn, side);
}

/** @param {Item} item */
export function showItem(item) {
  const title = `${item.word} ${item.name}`;
  const signature = item.head.includes(title) ? item.head.slice(item.head.indexOf(title) + title.length).trim() : '';
  setHeading(item.word, item.name, signature && make('code', { class: 'signature', title: item.head }, signature));

  const source = new SourceView(item);
  const line = Number(addressPart('line'));
  const body = arrange(item, source);
  if (Number.isInteger(line) && line > 0) source.show(`${locate(item.place).file}:${line}:1`);
  return make('div', 'screen', docsOf(item), body);
}

/**
 * For code at the top of a file, which is no item.
 * @param {number} file
 */
export function showFile(file) {
  setHeading('file', project.files[file].path);
  const source = new SourceView();
  source.show(`${file}:${Math.max(1, Math.trunc(Number(addressPart('line'))) || 1)}:1`);
  return make('div', 'screen', panel('', [make('h2', '', 'Source'), source.link], source.element));
}
