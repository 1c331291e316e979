// The fight from above, with x to the right and z up.
import { Camera } from './camera.js';
import { brushFor, colourOf, followTheme, themed } from './canvas.js';
import { button, make, onKey, panel } from './dom.js';
import { brief, clamp, groupBy, roundStep } from './numbers.js';
import { paintPlates, placePlates } from './plates.js';
import { keep } from './route.js';

/**
 * @import { Box, Fight } from './data.js'
 * @import { Figure, Plate } from './plates.js'
 * @import { Playback } from './playback.js'
 */

/** @type {Box['role'][]} */
const ROLES = ['field', 'hurtbox', 'hitbox', 'projectile'];
const RADIANS = Math.PI / 180;
const SMALLEST_BODY = { alone: 8, inCrowd: 5 };
const MOST_PLATES = 10; // in a greater crowd, only the chosen unit and the one under the pointer have theirs
const SMALLEST_ARENA = 3;
const NEAR_MOMENTS = 30;

/**
 * How far a shape goes from its centre along x, and along z.
 * @param {Box['form']} form
 * @param {number} angle
 * @param {number} a
 * @param {number} b
 */
function reachOf(form, angle, a, b) {
  const [sine, cosine] = [Math.sin(angle * RADIANS), Math.cos(angle * RADIANS)].map(Math.abs);
  if (form === 'rectangle') return [(a * cosine + b * sine) / 2, (a * sine + b * cosine) / 2];
  return form === 'capsule' ? [a + (b * sine) / 2, a + (b * cosine) / 2] : [a, a];
}

/**
 * All the ground that units stand on, and that blows and fields cover. A projectile may fly out of it.
 * @param {Fight} fight
 */
function boundsOf(fight) {
  let [left, right, near, far] = [Infinity, -Infinity, Infinity, -Infinity];

  /** @type {(x: number, z: number, reach: number) => void} */
  const add = (x, z, reach) => {
    if (!Number.isFinite(x + z + reach)) return;
    [left, right, near, far] = [Math.min(left, x - reach), Math.max(right, x + reach), Math.min(near, z - reach), Math.max(far, z + reach)];
  };

  for (const { pose } of fight.units) for (let key = 0; key < pose.length; key += 5) add(pose[key + 1], pose[key + 2], pose[key + 4]);
  if (left > right) add(0, 0, 0);
  // A field that covers the whole world must not shrink the units to nothing.
  const longest = Math.max(right - left, far - near, SMALLEST_ARENA);
  for (const { role, form, track } of fight.boxes)
    for (let key = 0; role !== 'projectile' && key < track.length; key += 6) {
      const [x, z, angle, a, b] = track.slice(key + 1, key + 6);
      add(x, z, Math.min(longest, Math.max(...reachOf(form, angle, a, b))));
    }
  const [width, height] = [right - left, far - near].map((size) => Math.max(size, SMALLEST_ARENA));
  return { left: (left + right - width) / 2, top: -(near + far + height) / 2, width, height };
}

/**
 * About the origin, facing up.
 * @param {CanvasRenderingContext2D} brush
 * @param {Box['form']} form
 * @param {number} a
 * @param {number} b
 */
function outline(brush, form, a, b) {
  brush.beginPath();
  if (form === 'rectangle') brush.rect(-a / 2, -b / 2, a, b);
  else if (form === 'capsule') brush.roundRect(-a, -b / 2 - a, 2 * a, b + 2 * a, a);
  else if (form === 'circle' || b >= 360) brush.arc(0, 0, a, 0, 2 * Math.PI);
  else {
    brush.moveTo(0, 0);
    brush.arc(0, 0, a, (-90 - b / 2) * RADIANS, (-90 + b / 2) * RADIANS);
    brush.closePath();
  }
}

/**
 * @param {CanvasRenderingContext2D} brush
 * @param {Camera} camera
 */
function paintGround(brush, { x, y, scale, width, height }) {
  const step = roundStep(28 / scale);
  const gap = step * scale;
  brush.fillStyle = themed('grid');
  for (let across = x % gap; across < width; across += gap) brush.fillRect(Math.round(across), 0, 1, height);
  for (let down = y % gap; down < height; down += gap) brush.fillRect(0, Math.round(down), width, 1);
  brush.fillStyle = themed('line');
  brush.fillRect(Math.round(x), 0, 1, height);
  brush.fillRect(0, Math.round(y), width, 1);
  brush.fillStyle = themed('muted');
  brush.fillRect(10, height - 12, gap, 1);
  for (const end of [10, 9 + gap]) brush.fillRect(end, height - 16, 1, 5);
  brush.fillText(`${brief(step, 4)}    x → z ↑`, 16 + gap, height - 13);
}

/**
 * @param {CanvasRenderingContext2D} brush
 * @param {Figure} figure
 * @param {boolean} isChosen
 */
function paintBody(brush, { x, y, radius, isRing, angle, colour, isAlive }, isChosen) {
  brush.save();
  brush.translate(x, y);
  brush.fillStyle = brush.strokeStyle = isAlive ? colour : themed('muted');
  outline(brush, 'circle', radius, 0);
  brush.lineWidth = isChosen ? 3 : 1.5;
  brush.stroke();
  brush.globalAlpha = isAlive ? 0.28 : 0.1;
  if (!isRing) brush.fill();
  brush.globalAlpha = 1;
  brush.rotate((isAlive ? angle : 45) * RADIANS);
  if (isAlive) {
    const size = Math.min(5, radius * 0.6);
    brush.fill(new Path2D(`M0 ${-radius - size * 1.4}l${size} ${size * 1.6}h${-2 * size}z`));
  } else {
    brush.fillRect(-radius / 2, -0.75, radius, 1.5);
    brush.fillRect(-0.75, -radius / 2, 1.5, radius);
  }
  brush.restore();
}

/**
 * For a unit that has no plate: its health as a slice of its body, and a dot if it has buffs.
 * @param {CanvasRenderingContext2D} brush
 * @param {Figure} figure
 */
function paintDial(brush, { x, y, radius, colour, health, mostHealth, buffs }) {
  brush.beginPath();
  brush.moveTo(x, y);
  brush.arc(x, y, Math.min(radius, 12) - 1.5, -Math.PI / 2, Math.PI * (2 * clamp(health / mostHealth || 0, 0, 1) - 0.5));
  brush.fillStyle = colour;
  brush.fill();
  brush.fillStyle = themed('buff');
  if (buffs.length) brush.fillRect(x + radius - 1, y - radius - 3, 4, 4);
}

export class Arena {
  #canvas = make('canvas');
  #playback;
  #camera;
  /** @type {Figure[]} */
  #figures = [];
  /** @type {Plate[]} */
  #plates = [];
  /** @type {Map<number, number>} */
  #spots = new Map();
  /** @type {number | undefined} */
  #hovered;
  /** @type {Set<string>} */
  #hiddenRoles = new Set(keep('hiddenRoles', () => [...this.#hiddenRoles]));

  /** @param {Playback} playback */
  constructor(playback) {
    this.#playback = playback;
    const stage = make('div', { class: 'stage', tabindex: 0, role: 'group', 'aria-label': 'The arena from above' }, this.#canvas);
    this.#camera = new Camera(stage, {
      padding: 42,
      largestFit: 100,
      usesArrows: false,
      onMove: () => this.#paint(),
      onClick: (_, x, y) => this.#chooseNext(this.#unitsAt(x, y), 1),
    });
    this.#camera.look(
      boundsOf(playback.recording.fight),
      keep('arena', () => this.#camera.view),
    );
    this.#canvas.addEventListener('pointermove', (event) => this.#hover(this.#unitsAt(event.offsetX, event.offsetY)[0]));
    this.#canvas.addEventListener('pointerleave', () => this.#hover(undefined));
    const everyone = () => this.#figures.map((figure) => figure.number);
    stage.addEventListener('keydown', (event) =>
      onKey(event, { n: () => this.#chooseNext(everyone(), 1), p: () => this.#chooseNext(everyone(), -1) }),
    );
    this.element = panel('arena', [make('h2', '', 'Arena'), make('div', 'legend', ...ROLES.map((role) => this.#buildKey(role)))], stage);
    playback.follow(() => this.#paint());
    followTheme(() => this.#paint());
  }

  /** @param {Box['role']} role */
  #buildKey(role) {
    const attributes = { class: `key is-${role}`, title: `Show or hide each ${role}`, 'aria-pressed': `${!this.#hiddenRoles.has(role)}` };
    const toggle = () => {
      if (!this.#hiddenRoles.delete(role)) this.#hiddenRoles.add(role);
      key.ariaPressed = `${!this.#hiddenRoles.has(role)}`;
      this.#paint();
    };
    const key = button(attributes, toggle, role);
    return key;
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #unitsAt(x, y) {
    const plate = this.#plates.find((area) => x >= area.x && x <= area.x + area.width && y >= area.y && y <= area.y + area.height);
    const figures = plate ? [plate.figure] : this.#figures.filter((figure) => Math.hypot(figure.x - x, figure.y - y) <= figure.radius + 3);
    return figures.map((figure) => figure.number);
  }

  /**
   * @param {number[]} units
   * @param {1 | -1} way
   */
  #chooseNext(units, way) {
    const next = units.at((units.indexOf(this.#playback.unit) + way) % units.length);
    if (next !== undefined) this.#playback.choose(next);
  }

  /** @param {number | undefined} unit */
  #hover(unit) {
    if (unit === this.#hovered) return;
    this.#hovered = unit;
    this.#canvas.style.cursor = unit === undefined ? '' : 'pointer';
    this.#paint();
  }

  /** @returns {Figure[]} */
  #findFigures() {
    const { recording, moment } = this.#playback;
    const camera = this.#camera;
    const buffs = groupBy(recording.buffs.at(moment), (buff) => buff[0]);
    /** @type {Map<string, number>} */
    const widest = new Map();
    const units = recording.units.at(moment);
    const smallest = units.length > MOST_PLATES ? SMALLEST_BODY.inCrowd : SMALLEST_BODY.alone;
    return units.map(({ number, name, pose }) => {
      const [across, up, angle, size] = recording.sample(pose, 4, moment);
      const [x, y] = [camera.x + across * camera.scale, camera.y - up * camera.scale];
      // Units on one spot are drawn as rings, each a little outside the one before.
      const spot = `${across.toFixed(2)} ${up.toFixed(2)}`;
      const body = Math.max(size * camera.scale, smallest);
      const radius = Math.max(body, Math.min((widest.get(spot) ?? 0) + 4, body + 16));
      widest.set(spot, radius);
      const state = recording.stateOf(number, moment);
      const held = (buffs.get(number) ?? []).map(([, text, stacks, isDormant]) => ({
        text: recording.fight.texts[text] + (stacks > 1 ? ` ×${stacks}` : ''),
        isDormant: isDormant === 1,
      }));
      return {
        number,
        name,
        x,
        y,
        radius,
        isRing: radius > body,
        angle,
        ...state,
        colour: themed(colourOf(recording.teams, state.team)),
        buffs: held,
      };
    });
  }

  /**
   * @param {CanvasRenderingContext2D} brush
   * @param {Box} box
   */
  #paintBox(brush, { role, form, track }) {
    const { recording, moment } = this.#playback;
    const { x, y, scale } = this.#camera;
    const [across, up, angle, a, b] = recording.sample(track, 5, moment);
    brush.save();
    brush.translate(x + across * scale, y - up * scale);
    brush.rotate(angle * RADIANS);
    outline(brush, form, Math.max(a * scale, 3), form === 'sector' ? b : b * scale);
    brush.fillStyle = brush.strokeStyle = themed(role);
    brush.lineWidth = 1.5;
    if (role === 'hurtbox') brush.setLineDash([4, 3]);
    brush.stroke();
    brush.globalAlpha = { field: 0.12, hurtbox: 0.08, hitbox: 0.25, projectile: 0.7 }[role];
    brush.fill();
    brush.restore();
  }

  /** Where there are shapes at about this time. Plates that kept clear only of the present ones would hop at each blow. */
  #findShapes() {
    const { recording, moment } = this.#playback;
    const { x, y, scale } = this.#camera;
    const near = recording.boxes.at(Math.max(moment - NEAR_MOMENTS, 0), moment + NEAR_MOMENTS);
    return near
      .filter(({ role }) => role !== 'projectile' && !this.#hiddenRoles.has(role))
      .map(({ form, track }) => {
        const [across, up, angle, a, b] = recording.sample(track, 5, moment);
        const [wide, deep] = reachOf(form, angle, a, b).map((reach) => reach * scale);
        return { x: x + across * scale - wide, y: y - up * scale - deep, width: 2 * wide, height: 2 * deep };
      });
  }

  #paint() {
    const { width, height } = this.#camera;
    if (!width || !height) return;
    const { recording, moment, unit } = this.#playback;
    const brush = brushFor(this.#canvas, width, height);
    const boxes = groupBy(recording.boxes.at(moment), (box) => box.role);
    const figures = this.#findFigures().filter(
      ({ x, y, radius }) => x > -radius && y > -radius && x < width + radius && y < height + radius,
    );
    this.#figures = figures;

    paintGround(brush, this.#camera);
    for (const role of ROLES) if (!this.#hiddenRoles.has(role)) for (const box of boxes.get(role) ?? []) this.#paintBox(brush, box);
    for (const figure of figures) paintBody(brush, figure, figure.number === unit);

    const isCrowd = figures.length > MOST_PLATES;
    const named = figures.filter(({ number }) => !isCrowd || number === unit || number === this.#hovered);
    const bodies = figures.map(({ x, y, radius }) => ({ x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius }));
    const corners = [
      { x: 0, y: height - 22, width: 150, height: 22 },
      { x: width - 90, y: height - 36, width: 90, height: 36 },
    ];
    this.#plates = placePlates(
      brush,
      named,
      isCrowd ? corners : [...bodies, ...corners],
      isCrowd ? [] : this.#findShapes(),
      this.#camera,
      this.#spots,
    );
    const plated = new Set(this.#plates.map((plate) => plate.figure));
    for (const figure of figures) if (figure.isAlive && !plated.has(figure)) paintDial(brush, figure);
    paintPlates(brush, this.#plates, unit);
  }
}
