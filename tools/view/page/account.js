// Why a number came out so, or why something was refused: the steps that the VM took.
import { addressOfPlace, describePlace } from './catalog.js';
import { make } from './dom.js';

/** @import { Fight, Place } from './data.js' */

/**
 * @param {Fight} fight
 * @param {number} index
 * @param {(place: Place) => void} showSource
 */
export function accountOf({ accounts, texts }, index, showSource) {
  const [summary, reasons] = accounts[index];

  /** @param {Place} place */
  function linkOf(place) {
    const link = make('a', { class: 'place', href: addressOfPlace(place) }, describePlace(place));
    link.addEventListener('click', (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      showSource(place);
    });
    return link;
  }

  const steps = reasons.map(([depth, value, text, place]) => {
    const step = make(
      'li',
      depth ? 'is-inner' : '',
      texts[value] && make('strong', '', texts[value]),
      make('span', '', texts[text]),
      texts[place] && linkOf(texts[place]),
    );
    step.style.setProperty('--depth', `${depth}`);
    return step;
  });
  const list = make('ol', '', ...steps);
  list.style.setProperty('--digits', `${Math.max(0, ...reasons.map(([, value]) => texts[value].length))}`);
  return [make('h3', '', texts[summary]), list];
}
