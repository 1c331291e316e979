// A row of buttons, of which one is chosen.
import { button, make } from './dom.js';

/**
 * @param {string[]} labels
 * @param {(index: number) => void} show
 */
export function tabs(labels, show) {
  const buttons = labels.map((label, index) => button({ role: 'tab', title: label }, () => bar.choose(index), label));
  const bar = {
    element: make('div', { class: 'tabs', role: 'tablist' }, ...buttons),
    chosen: -1,
    /** @param {number} index */
    choose(index) {
      if (index === bar.chosen) return;
      bar.chosen = index;
      buttons.forEach((tab, other) => tab.setAttribute('aria-selected', `${other === index}`));
      show(index);
    },
  };
  return bar;
}
