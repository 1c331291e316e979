// The labels of the units in the arena. Each takes the nearest free spot, so that units on top of each other can be told apart.
import { shortened, themed } from './canvas.js';
import { brief, clamp } from './numbers.js';

/**
 * @typedef {object} Figure A unit as it is drawn, in pixels
 * @property {number} number
 * @property {string} name
 * @property {number} x
 * @property {number} y
 * @property {number} radius
 * @property {boolean} isRing It is drawn around another on the same spot
 * @property {number} angle
 * @property {string} colour
 * @property {number} health
 * @property {number} mostHealth
 * @property {boolean} isAlive
 * @property {{text: string, isDormant: boolean}[]} buffs
 *
 * @typedef {{x: number, y: number, width: number, height: number}} Area
 * @typedef {Area & {figure: Figure, lines: string[]}} Plate
 */

const WIDEST = 150;
const LINE = 14;
const MOST_BUFFS = 3;
const GAP = 4;
/** Above, below, to the sides, and then the corners. */
const WAYS = [0, 4, 2, 6, 1, 7, 3, 5].map((eighth) => [
  Math.round(Math.sin((eighth * Math.PI) / 4)),
  -Math.round(Math.cos((eighth * Math.PI) / 4)),
]);

/**
 * @param {Area} a
 * @param {Area} b
 */
const touch = (a, b) => a.x < b.x + b.width + GAP && b.x < a.x + a.width + GAP && a.y < b.y + b.height + GAP && b.y < a.y + a.height + GAP;

/** @param {Figure} figure */
const healthOf = (figure) => (figure.isAlive ? brief(figure.health > 0 ? Math.max(figure.health, 0.1) : 0, 1) : 'dead');

/**
 * @param {CanvasRenderingContext2D} brush
 * @param {Figure} figure
 */
function measure(brush, figure) {
  const { buffs } = figure;
  const shown = buffs.slice(0, buffs.length > MOST_BUFFS ? MOST_BUFFS - 1 : MOST_BUFFS).map((buff) => buff.text);
  if (shown.length < buffs.length) shown.push(`and ${buffs.length - shown.length} more`);
  // The room for the number does not depend on the health, or the plate would twitch at every blow.
  const number = brush.measureText(`${Math.round(Math.max(figure.mostHealth, figure.health, 10))}.0`).width + 6;
  const lines = [shortened(brush, figure.name, WIDEST - number), ...shown.map((text) => shortened(brush, text, WIDEST))];
  const width = Math.max(...lines.map((line, index) => brush.measureText(line).width + (index ? 8 : number))) + 12;
  return { figure, lines, width: Math.ceil(width), height: 12 + lines.length * LINE };
}

/**
 * A unit for which there is no room gets no plate.
 * @param {CanvasRenderingContext2D} brush
 * @param {Figure[]} wanted
 * @param {Area[]} obstacles
 * @param {Area[]} shapes Which are covered only if no other spot is free
 * @param {{width: number, height: number}} room
 * @param {Map<number, number>} spots The one that each unit had last, which it keeps for as long as it is near and free
 */
export function placePlates(brush, wanted, obstacles, shapes, room, spots) {
  /** @type {Plate[]} */
  const plates = [];
  for (const figure of wanted) {
    const size = measure(brush, figure);
    const last = spots.get(figure.number) ?? 0;
    const tries = Array.from({ length: 8 * WAYS.length }, (_, spot) => spot);
    tries.splice(last - (last % WAYS.length), 0, last);
    const choices = tries.map((spot) => {
      const [across, down] = WAYS[spot % WAYS.length];
      const reach = figure.radius + 10 + Math.floor(spot / WAYS.length) * 18;
      const x = Math.round(clamp(figure.x + across * (reach + size.width / 2) - size.width / 2, 2, room.width - size.width - 2));
      const y = Math.round(clamp(figure.y + down * (reach + size.height / 2) - size.height / 2, 2, room.height - size.height - 2));
      return { ...size, x, y, spot };
    });
    const findClearOf = (/** @type {Area[]} */ areas) => choices.find((choice) => !areas.some((area) => touch(choice, area)));
    const plate = findClearOf([...plates, ...obstacles, ...shapes]) ?? findClearOf([...plates, ...obstacles]);
    if (!plate) continue;
    plates.push(plate);
    spots.set(figure.number, plate.spot);
  }
  return plates;
}

/**
 * @param {CanvasRenderingContext2D} brush
 * @param {Figure} figure
 * @param {Area} area
 */
function paintHealth(brush, figure, { x, y, width, height }) {
  brush.fillStyle = themed('line');
  brush.fillRect(x, y, width, height);
  brush.fillStyle = figure.colour;
  brush.fillRect(x, y, width * clamp(figure.health / figure.mostHealth || 0, 0, 1), height);
}

/**
 * @param {CanvasRenderingContext2D} brush
 * @param {Plate[]} plates
 * @param {number} chosen
 */
export function paintPlates(brush, plates, chosen) {
  brush.lineWidth = 1;
  for (const { figure, x, y, width, height } of plates) {
    const [endX, endY] = [clamp(figure.x, x, x + width), clamp(figure.y, y, y + height)];
    const share = figure.radius / (Math.hypot(endX - figure.x, endY - figure.y) || 1);
    brush.strokeStyle = figure.colour;
    brush.beginPath();
    brush.moveTo(figure.x + (endX - figure.x) * share, figure.y + (endY - figure.y) * share);
    brush.lineTo(endX, endY);
    brush.stroke();
  }
  for (const { figure, lines, x, y, width, height } of plates) {
    brush.beginPath();
    brush.roundRect(x + 0.5, y + 0.5, width, height, 5);
    brush.fillStyle = themed('panel');
    brush.fill();
    brush.strokeStyle = figure.number === chosen ? figure.colour : themed('line-strong');
    brush.lineWidth = figure.number === chosen ? 1.5 : 1;
    brush.stroke();
    brush.fillStyle = themed(figure.isAlive ? 'text' : 'muted');
    brush.fillText(lines[0], x + 6, y + 10);
    brush.fillStyle = themed('muted');
    brush.fillText(healthOf(figure), x + width - 6 - brush.measureText(healthOf(figure)).width, y + 10);
    paintHealth(brush, figure, { x: x + 6, y: y + 18, width: width - 12, height: 3 });
    lines.slice(1).forEach((line, index) => {
      brush.fillStyle = themed(figure.buffs[index].isDormant ? 'muted' : 'buff');
      brush.fillRect(x + 6, y + 28 + index * LINE, 4, 4);
      brush.fillText(line, x + 14, y + 30 + index * LINE);
    });
  }
}
