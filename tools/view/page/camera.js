// Panning and zooming, by mouse, wheel, touch and keyboard. A point of the scene is drawn at point * scale + (x, y).
import { closest, iconButton, make, onKey } from './dom.js';
import { clamp } from './numbers.js';

/**
 * @typedef {{left: number, top: number, width: number, height: number}} Bounds
 * @typedef {{x: number, y: number, scale: number}} View
 */

const ZOOM_STEP = 1.3;
const PAN_STEP = 60;
const DRAG_SLACK = 4;
const READABLE_SCALE = 0.72;
const SUBJECT_MARGIN = 24;

export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  width = 0;
  height = 0;
  /** @type {Bounds} */
  #bounds = { left: 0, top: 0, width: 1, height: 1 };
  /** Until the reader moves it, it goes on fitting the scene as the panel changes size. */
  #isFitted = true;
  /** What to keep in sight, if the whole scene would be too small to read. @type {Bounds | null} */
  #subject = null;
  /** The reader has asked for all of the scene, however small. */
  #wantsAll = false;
  #options;

  /**
   * @param {HTMLElement} stage
   * @param {object} options
   * @param {number} options.padding
   * @param {number} options.largestFit
   * @param {boolean} options.usesArrows The player has its own use for them
   * @param {() => void} options.onMove
   * @param {(target: Element, x: number, y: number) => void} options.onClick A press that was no drag
   */
  constructor(stage, options) {
    this.#options = options;
    stage.append(
      make(
        'div',
        'zoom',
        iconButton('minus', 'Zoom out (-)', () => this.#zoom(1 / ZOOM_STEP)),
        iconButton('plus', 'Zoom in (+)', () => this.#zoom(ZOOM_STEP)),
        iconButton('fit', 'Fit (0)', () => this.#refit()),
      ),
    );
    new ResizeObserver(() => {
      if (!stage.clientWidth) return;
      [this.width, this.height] = [stage.clientWidth, stage.clientHeight];
      if (this.#isFitted) this.#fit();
      else options.onMove();
    }).observe(stage);
    this.#followPointers(stage);
    this.#followKeys(stage);
  }

  /** Null while it fits the scene. */
  get view() {
    return this.#isFitted ? null : { x: this.x, y: this.y, scale: this.scale };
  }

  /**
   * @param {Bounds} bounds
   * @param {View | null} [view]
   */
  look(bounds, view) {
    this.#bounds = bounds;
    this.#subject = null;
    if (view) this.#move(view);
    else this.#fit();
  }

  get #fittingScale() {
    const { padding, largestFit } = this.#options;
    const room = (/** @type {number} */ size) => Math.max(size - 2 * padding, size / 3, 1);
    return Math.min(room(this.width) / this.#bounds.width, room(this.height) / this.#bounds.height, largestFit);
  }

  /** @param {Bounds} subject */
  follow(subject) {
    this.#subject = subject;
    if (this.#isFitted) this.#fit();
  }

  /** Asked for twice, it changes between all of the scene and its subject. */
  #refit() {
    if (this.#isFitted) this.#wantsAll = !this.#wantsAll;
    this.#fit();
  }

  #fit() {
    const whole = this.#bounds;
    const subject = (!this.#wantsAll && this.#subject) || whole;
    const scale = subject !== whole && this.#fittingScale < 0.85 * READABLE_SCALE ? READABLE_SCALE : this.#fittingScale;

    /**
     * Centres what fits; or else moves no further than it takes to show the subject.
     * @type {(offset: number, start: 'left' | 'top', size: 'width' | 'height') => number}
     */
    const place = (offset, start, size) => {
      const spare = this[size] - whole[size] * scale;
      if (spare >= 0) return spare / 2 - whole[start] * scale;
      const margin = clamp((this[size] - subject[size] * scale) / 2, 0, SUBJECT_MARGIN);
      const showing = clamp(offset, margin - subject[start] * scale, this[size] - margin - (subject[start] + subject[size]) * scale);
      return clamp(showing + whole[start] * scale, spare, 0) - whole[start] * scale;
    };

    this.#move({ x: place(this.x, 'left', 'width'), y: place(this.y, 'top', 'height'), scale }, true);
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    this.#move({ x: this.x + right, y: this.y + down, scale: this.scale });
  }

  /** @param {View} view */
  #move(view, isFitted = false) {
    Object.assign(this, view);
    this.#isFitted = isFitted;
    this.#options.onMove();
  }

  /** @param {number} factor */
  #zoom(factor, x = this.width / 2, y = this.height / 2) {
    const scale = clamp(this.scale * factor, this.#fittingScale / 8, this.#options.largestFit * 6);
    const ratio = scale / this.scale;
    this.#move({ x: x - (x - this.x) * ratio, y: y - (y - this.y) * ratio, scale });
  }

  /** @param {HTMLElement} stage */
  #followPointers(stage) {
    /** @type {Map<number, {x: number, y: number}>} */
    const pointers = new Map();
    let isDragging = false;

    /** @param {MouseEvent} event */
    function pointOf(event) {
      const box = stage.getBoundingClientRect();
      return { x: event.clientX - box.left, y: event.clientY - box.top };
    }

    stage.addEventListener('pointerdown', (event) => {
      if (event.button > 1 || closest(event, 'button')) return;
      if (event.isPrimary) pointers.clear();
      isDragging = pointers.size > 0;
      pointers.set(event.pointerId, pointOf(event));
    });
    stage.addEventListener('pointermove', (event) => {
      const from = pointers.get(event.pointerId);
      if (!from || !event.buttons) return;
      const to = pointOf(event);
      if (!isDragging && Math.hypot(to.x - from.x, to.y - from.y) < DRAG_SLACK) return;
      isDragging = true;
      stage.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, to);
      const other = [...pointers.values()].find((point) => point !== to);
      if (!other) this.pan(to.x - from.x, to.y - from.y);
      else this.#zoom(Math.hypot(to.x - other.x, to.y - other.y) / (Math.hypot(from.x - other.x, from.y - other.y) || 1), other.x, other.y);
    });
    stage.addEventListener('pointerup', (event) => {
      const { x, y } = pointOf(event);
      if (pointers.delete(event.pointerId) && !isDragging && !event.button)
        this.#options.onClick(/** @type {Element} */ (event.target), x, y);
    });
    stage.addEventListener('pointercancel', (event) => pointers.delete(event.pointerId));
    stage.addEventListener(
      'wheel',
      (event) => {
        event.preventDefault();
        const { x, y } = pointOf(event);
        // A pinch on a trackpad comes as small turns of the wheel, with Ctrl.
        const turn = clamp(event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 5 : 1), -150, 150);
        this.#zoom(Math.exp(-turn / 500), x, y);
      },
      { passive: false },
    );
  }

  /** @param {HTMLElement} stage */
  #followKeys(stage) {
    const a = () => this.pan(PAN_STEP, 0);
    const d = () => this.pan(-PAN_STEP, 0);
    const w = () => this.pan(0, PAN_STEP);
    const s = () => this.pan(0, -PAN_STEP);
    const closer = () => this.#zoom(ZOOM_STEP);
    const arrows = this.#options.usesArrows ? { ArrowLeft: a, ArrowRight: d, ArrowUp: w, ArrowDown: s } : {};
    const actions = { w, a, s, d, ...arrows, '+': closer, '=': closer, '-': () => this.#zoom(1 / ZOOM_STEP), 0: () => this.#refit() };
    stage.addEventListener('keydown', (event) => onKey(event, actions));
  }
}
