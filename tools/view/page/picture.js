// Shows one of the project's pictures at a time, to be panned, zoomed and clicked.
import { Camera } from './camera.js';
import { project } from './catalog.js';
import { readPicture } from './data.js';
import { closest, fill, make, onKey, prose } from './dom.js';
import { clamp } from './numbers.js';
import { keep } from './route.js';

/** @import { View } from './camera.js' */

const FADE = 22;
const PARTS = '[data-at], [data-present], [data-talent]';

export class PictureView {
  index = -1;
  /** @type {SVGSVGElement | null} */
  svg = null;
  /** @type {SVGElement[]} */
  parts = [];
  /** @type {SVGElement | undefined} */
  selected;
  /** @type {(part: SVGElement) => void} */
  onSelect = () => {};
  /** A click or Enter; or with `isReverse`, a right click or Backspace. @type {((part: SVGElement, isReverse: boolean) => void) | null} */
  onPress = null;
  #holder = make('div', 'holder');
  /** @type {Map<number, Element>} */
  #drawn = new Map();
  /** By title, which outlives an edit. @type {Record<string, View | null>} */
  #views;
  #camera;
  #glides = false;

  /**
   * @param {string} name Under which its zoom is kept
   * @param {boolean} usesArrows
   */
  constructor(name, usesArrows) {
    this.element = make('div', { class: 'stage', tabindex: 0, role: 'group' }, this.#holder);
    this.#views = keep(name, () => this.#noteView()) ?? {};
    this.#camera = new Camera(this.element, {
      padding: usesArrows ? 16 : 4,
      largestFit: usesArrows ? 1.25 : 1,
      usesArrows,
      onMove: () => {
        const { x, y, scale } = this.#camera;
        this.#holder.classList.toggle('is-gliding', this.#glides);
        this.#markEdges();
        this.#holder.style.transform = this.svg ? `translate(${x}px, ${y}px) scale(${scale})` : '';
      },
      onClick: (target) => this.#press(target.closest(PARTS), false),
    });
    this.element.addEventListener('contextmenu', (event) => {
      const part = closest(event, PARTS);
      if (!part || !this.onPress) return;
      event.preventDefault();
      this.#press(part, true);
    });
    this.element.addEventListener('keydown', (event) => {
      if (event.target !== this.element) return;
      const refund = () => this.#press(this.selected, true);
      onKey(event, { n: () => this.#step(1), p: () => this.#step(-1), Enter: () => this.#press(this.selected, false), Backspace: refund });
    });
  }

  get #viewName() {
    const picture = project.pictures[this.index];
    return `${picture.kind} ${project.items[picture.item]?.name} ${picture.title}`;
  }

  /** The style sheet fades each edge beyond which the picture goes on. */
  #markEdges() {
    const { x, y, scale, width, height } = this.#camera;
    const whole = this.svg?.viewBox.baseVal ?? { width: 0, height: 0 };
    const beyond = { left: -x, top: -y, right: x + whole.width * scale - width, bottom: y + whole.height * scale - height };
    for (const [edge, length] of Object.entries(beyond)) this.element.style.setProperty(`--${edge}`, `${clamp(length, 0, FADE)}px`);
  }

  #noteView() {
    if (this.svg) this.#views[this.#viewName] = this.#camera.view;
    return this.#views;
  }

  /** @param {number} index */
  show(index) {
    if (index === this.index) return;
    this.#noteView();
    this.select(undefined);
    this.index = index;
    const drawn = this.#drawn.get(index) ?? draw(index);
    this.#drawn.set(index, drawn);
    fill(this.#holder, [drawn]);
    this.svg = drawn instanceof SVGSVGElement ? drawn : null;
    this.parts = /** @type {SVGElement[]} */ ([...drawn.querySelectorAll(PARTS)]);
    this.element.setAttribute('aria-label', project.pictures[index].title);
    this.element.classList.toggle('is-blank', !this.svg);
    const { width, height } = this.svg?.viewBox.baseVal ?? { width: 1, height: 1 };
    this.#camera.look({ left: 0, top: 0, width, height }, this.#views[this.#viewName]);
  }

  /**
   * If the whole picture would be too small to read, keeps a part in sight instead.
   * @param {SVGElement} part
   * @param {boolean} glides
   */
  follow(part, glides) {
    const whole = this.svg?.getBoundingClientRect();
    if (!this.svg || !whole?.width) return;
    const scale = whole.width / this.svg.viewBox.baseVal.width;
    const { left, top, width, height } = part.getBoundingClientRect();
    this.#glides = glides;
    this.#camera.follow({
      left: (left - whole.left) / scale,
      top: (top - whole.top) / scale,
      width: width / scale,
      height: height / scale,
    });
    this.#glides = false;
  }

  /** @param {SVGElement | undefined} part */
  select(part) {
    this.selected?.classList.remove('is-selected');
    this.selected = part;
    part?.classList.add('is-selected');
    if (part) this.onSelect(part);
  }

  /**
   * @param {Element | null | undefined} part
   * @param {boolean} isReverse
   */
  #press(part, isReverse) {
    if (!(part instanceof SVGElement)) return;
    this.select(part);
    this.onPress?.(part, isReverse);
  }

  /** @param {1 | -1} way */
  #step(way) {
    const part = this.parts.at(this.selected ? (this.parts.indexOf(this.selected) + way) % this.parts.length : Math.min(way, 0));
    if (!part) return;
    this.select(part);
    const box = part.getBoundingClientRect();
    const stage = this.element.getBoundingClientRect();
    if (box.left < stage.left || box.right > stage.right || box.top < stage.top || box.bottom > stage.bottom)
      this.#camera.pan((stage.left + stage.right - box.left - box.right) / 2, (stage.top + stage.bottom - box.top - box.bottom) / 2);
  }
}

/**
 * Without drawing it. A picture that is missing has none.
 * @param {number} index
 */
export function sizeOf(index) {
  const [, width = 0, height = 0] = /viewBox="\S+ \S+ (\S+) (\S+?)"/.exec(readPicture(index) ?? '')?.map(Number) ?? [];
  return { width, height };
}

/**
 * This is the one place where text becomes markup. The command has escaped all that it put into the picture.
 * @param {number} index
 * @returns {Element}
 */
function draw(index) {
  const template = make('template');
  template.innerHTML = readPicture(index) ?? '';
  const svg = template.content.querySelector('svg');
  if (!svg) return make('p', 'hint', ...prose(project.pictures[index].problem ?? ''));
  svg.setAttribute('width', `${svg.viewBox.baseVal.width}`);
  svg.setAttribute('height', `${svg.viewBox.baseVal.height}`);
  return svg;
}
