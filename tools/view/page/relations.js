// Says what a cell of the relation matrix means.
import { addressOfPlace, describePlace, linkTo, project } from './catalog.js';
import { fill, make, prose } from './dom.js';

/**
 * @import { RelationCell } from './data.js'
 * @import { PictureView } from './picture.js'
 */

/** @type {Record<RelationCell['verb'], (present: string, arriving: string) => string>} */
const OUTCOMES = {
  rejects: (present, arriving) => `A unit that is \`${present}\` shrugs off a buff that brings \`${arriving}\`.`,
  clears: (present, arriving) => `When \`${arriving}\` arrives, the buffs that bring \`${present}\` end.`,
  suppresses: (present, arriving) => `While a unit is \`${present}\`, the buffs that bring \`${arriving}\` lie dormant.`,
};

/**
 * @param {string} state
 * @param {number[]} items
 */
const bringersOf = (state, items) => [
  make('h3', '', 'What brings ', make('code', '', state)),
  items.length ? make('div', 'chips', ...items.map((item) => linkTo(project.items[item]))) : make('p', 'aside', 'Nothing in the project.'),
];

/** @param {RelationCell} cell */
const describeRule = (cell) => [
  make('h2', `verdict is-${cell.verb}`, cell.verb),
  make('p', '', ...prose(OUTCOMES[cell.verb](cell.present, cell.arriving))),
  make('h3', '', 'The rule'),
  make(
    'p',
    'rule',
    make('code', '', cell.rule),
    make('a', { class: 'place', href: addressOfPlace(cell.place) }, describePlace(cell.place)),
  ),
];

/** @param {PictureView} view */
export function inspectRelations(view) {
  const element = make(
    'div',
    { 'aria-live': 'polite' },
    make('p', 'hint', 'Choose a cell to see the rule behind it, and the buffs that it affects.'),
  );
  view.onPress = null;

  /** @param {SVGElement} part */
  function onSelect(part) {
    const { present, arriving } = part.dataset;
    if (present === undefined || arriving === undefined) return;
    const cells = project.relations.filter((cell) => cell.present === present && cell.arriving === arriving);
    const allowed = [
      make('h2', 'verdict', 'allowed'),
      make('p', '', ...prose(`Nothing stops \`${arriving}\` on a unit that is \`${present}\`.`)),
    ];
    if (!cells.length) fill(element, allowed);
    else
      fill(element, [
        ...cells.flatMap(describeRule),
        ...bringersOf(present, cells[0].presentBuffs),
        ...bringersOf(arriving, cells[0].arrivingBuffs),
      ]);
  }

  return { element, onSelect };
}
