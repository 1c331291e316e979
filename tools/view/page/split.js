// Two panels with a divider that can be dragged.
import { make, onKey } from './dom.js';
import { clamp } from './numbers.js';
import { keepAlways } from './route.js';

/** @type {Record<string, number>} */
const shares = keepAlways('splits', () => shares) ?? {};

/**
 * @param {string} name Splits of one name have their dividers in the same place
 * @param {'row' | 'column'} direction
 * @param {number} share Of the room, for the first
 * @param {HTMLElement} first
 * @param {HTMLElement} second
 */
export function split(name, direction, share, first, second) {
  const isRow = direction === 'row';
  const divider = make('div', {
    class: 'divider',
    role: 'separator',
    tabindex: 0,
    'aria-label': 'Resize the panels',
    'aria-orientation': isRow ? 'vertical' : 'horizontal',
  });
  const element = make('div', `split ${direction}`, first, divider, second);

  /** @param {number} wanted */
  function place(wanted) {
    share = clamp(wanted, 0.15, 0.85);
    first.style.flex = `${share} 1 0`;
    second.style.flex = `${1 - share} 1 0`;
    divider.setAttribute('aria-valuenow', `${Math.round(share * 100)}`);
  }

  /** @param {number} wanted */
  function move(wanted) {
    place(wanted);
    shares[name] = share;
  }

  divider.addEventListener('pointerdown', (event) => divider.setPointerCapture(event.pointerId));
  divider.addEventListener('pointermove', (event) => {
    if (!divider.hasPointerCapture(event.pointerId)) return;
    const box = element.getBoundingClientRect();
    move(isRow ? (event.clientX - box.left) / box.width : (event.clientY - box.top) / box.height);
  });
  divider.addEventListener('keydown', (event) =>
    onKey(event, {
      [isRow ? 'ArrowLeft' : 'ArrowUp']: () => move(share - 0.05),
      [isRow ? 'ArrowRight' : 'ArrowDown']: () => move(share + 0.05),
    }),
  );
  place(shares[name] ?? share);
  return element;
}
