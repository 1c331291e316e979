// The screen of a scenario or a test.
import { accountOf } from './account.js';
import { Arena } from './arena.js';
import { locate, project } from './catalog.js';
import { Chart } from './chart.js';
import { button, closest, fill, icon, make, panel, part } from './dom.js';
import { docsOf, setHeading } from './heading.js';
import { Log } from './log.js';
import { Playback } from './playback.js';
import { Recording, WORLD } from './recording.js';
import { addressPart, keep, keepScroll } from './route.js';
import { busiestUnit, runningOf } from './running.js';
import { SourceView } from './source.js';
import { split } from './split.js';
import { tabs } from './tabs.js';
import { transportOf } from './transport.js';

/** @import { Item, Place } from './data.js' */

const [CHART, WHY, SOURCE] = [0, 1, 2];

/** The last fight that was opened, as people often look something up and come back. @type {[number, Recording] | undefined} */
let latest;

/**
 * The chart, the account and the source, which take turns in one panel.
 * @param {Item} item
 * @param {Playback} playback
 */
function detailsOf(item, playback) {
  const { recording } = playback;
  const source = new SourceView(item);
  const why = make('div', { class: 'account', tabindex: 0, 'aria-live': 'polite' });
  fill(why, [make('p', 'hint', 'Click a number or a refusal in the log to see why it came out so.')]);
  const pages = [new Chart(playback).element, why, source.element];
  const home = button('toggle', () => showSource(item.place), `The ${item.word}`);
  const bar = tabs(['Health and buffs', 'Why', 'Source'], (chosen) => {
    pages.forEach((page, index) => (page.hidden = index !== chosen));
    source.link.hidden = home.hidden = chosen !== SOURCE;
    light();
  });
  let account = -1;

  function light() {
    if (bar.chosen !== SOURCE) return;
    const marks = [WORLD, playback.unit].flatMap((unit) => recording.doingsOf(unit).active.at(playback.moment));
    source.light(marks.map((mark) => recording.fight.texts[mark[1]]));
  }

  /** @param {Place} place */
  function showSource(place) {
    bar.choose(SOURCE);
    source.show(place);
    light();
  }

  /** @param {number} index */
  function explain(index) {
    account = index;
    fill(why, accountOf(recording.fight, index, showSource));
    bar.choose(WHY);
    why.scrollTop = 0;
  }

  // After an edit, an account is the same one only if it is as far into the list and says the same.
  const summaryOf = (/** @type {number} */ index) => recording.fight.texts[recording.fight.accounts[index]?.[0]];
  const kept = keep('details', () => ({ tab: bar.chosen, account, summary: summaryOf(account) }));
  const line = Number(addressPart('line'));
  if (kept?.summary && kept.summary === summaryOf(kept.account)) explain(kept.account);
  if (Number.isInteger(line) && line > 0) showSource(`${locate(item.place).file}:${line}:1`);
  bar.choose(kept?.tab ?? Math.max(bar.chosen, CHART));
  keepScroll('account', why);
  playback.follow(light);
  return { element: panel('details', [bar.element, source.link, home], ...pages), showSource, explain };
}

/**
 * @param {Item} item
 * @param {number} index Of its fight
 */
export function showPlayer(item, index) {
  if (latest?.[0] !== index) latest = [index, new Recording(index)];
  const [, recording] = latest;
  const { failure } = project.fights[index];
  const playback = new Playback(recording, () => busiestUnit(recording));
  const details = detailsOf(item, playback);
  const outcome = failure ? 'failed' : 'passed';
  setHeading(item.word, item.name, (failure || item.word === 'test') && make('span', `badge is-${outcome}`, icon(outcome), outcome));

  const above = split('above', 'row', 0.36, new Arena(playback).element, runningOf(playback, details.showSource));
  const below = split('below', 'row', 0.49, details.element, new Log(playback, details.explain).element);
  const element = make(
    'div',
    'screen player',
    docsOf(item),
    failure && make('pre', { class: 'failure', tabindex: 0 }, failure.trimEnd()),
    split('player', 'column', 0.68, above, below),
    transportOf(playback),
  );
  // A button or a menu that was used by mouse gives the keys back, so that Space and the arrows still work the player.
  let isByMouse = false;
  element.addEventListener('pointerdown', () => (isByMouse = true));
  element.addEventListener('keydown', () => (isByMouse = false));
  element.addEventListener('click', (event) => isByMouse && closest(event, 'button') && part('screen').focus());
  element.addEventListener('change', (event) => isByMouse && closest(event, 'select') && part('screen').focus());
  return element;
}
