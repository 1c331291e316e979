// The first screen: what there is to watch, and what has failed.
import { addressOf, fightOf, headingOf, project, shelves } from './catalog.js';
import { button, icon, make } from './dom.js';
import { setHeading } from './heading.js';
import { brief, counted } from './numbers.js';
import { keepScroll } from './route.js';

/** @import { Item } from './data.js' */

const MOST_CARDS = 12;

/** @param {Item} item */
function cardOf(item) {
  const fight = fightOf(item);
  const detail = fight
    ? (fight.failure ?? `${item.word}, ${brief(fight.seconds)}s`)
    : [item.word, item.doc.replaceAll('`', '')].filter(Boolean).join(': ');
  const mark = icon(!fight ? 'picture' : fight.failure ? 'failed' : 'play');
  return make(
    'a',
    { class: 'card', href: addressOf(item), title: item.name },
    mark,
    make('strong', '', item.name),
    make('span', '', detail),
  );
}

/**
 * @param {string} title
 * @param {Item[]} items
 */
function cardsOf(title, items) {
  if (!items.length) return [];
  const more = items.length > MOST_CARDS && make('small', '', `${MOST_CARDS} of ${items.length}`);
  return [make('h2', '', title, more), make('div', 'cards', ...items.slice(0, MOST_CARDS).map(cardOf))];
}

/**
 * @param {(query: string) => void} search
 * @param {string | null} missing What the address names, if the project has no such thing
 */
export function showOverview(search, missing) {
  const items = shelves.flatMap(([, shelf]) => shelf);
  const failed = items.filter((item) => fightOf(item)?.failure);
  const sound = items.filter((item) => fightOf(item)?.failure === null);
  const scenarios = sound.filter((item) => item.word === 'scenario');
  const drawn = items.filter((item) => item.pictures.length && !fightOf(item));
  const samples = shelves.flatMap(([word]) => drawn.find((item) => item.word === word) ?? []).slice(0, MOST_CARDS);
  const summary = [
    counted(project.files.length, 'file'),
    counted(project.pictures.length, 'picture'),
    counted(project.fights.length, 'fight'),
  ];
  const counts = shelves.map(([word, shelf]) =>
    button('count', () => search(headingOf(word)), headingOf(word), make('strong', '', `${shelf.length}`)),
  );
  setHeading('project', project.title, make('span', 'aside', summary.join(' · ')));
  const element = make(
    'div',
    'overview',
    missing !== null && make('p', 'notice', 'The project has no ', make('code', '', missing), '.'),
    ...cardsOf('Failed', failed),
    ...cardsOf('Watch', scenarios.length ? scenarios : sound),
    ...cardsOf('Look at', samples),
    make('h2', '', 'In this project'),
    counts.length ? make('div', 'counts', ...counts) : make('p', 'hint', 'Nothing is declared yet.'),
  );
  keepScroll('overview', element);
  return element;
}
