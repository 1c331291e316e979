// What the arena and the chart need in order to paint: sharp canvases, and the style sheet's colours.
import { thisVisit } from './route.js';

const TEAM_COLOURS = 6;

/** @type {Map<string, string>} */
const known = new Map();
const darkness = matchMedia('(prefers-color-scheme: dark)');
darkness.addEventListener('change', () => known.clear());

/** @param {string} name Of a variable in page.css */
export function themed(name) {
  const value = known.get(name) ?? getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
  known.set(name, value);
  return value;
}

/** @param {() => void} repaint */
export const followTheme = (repaint) => darkness.addEventListener('change', repaint, { signal: thisVisit() });

/**
 * The name of a team's colour.
 * @param {Map<number, number>} teams
 * @param {number} team
 */
export function colourOf(teams, team) {
  if (!teams.has(team)) teams.set(team, teams.size);
  return `team-${(teams.get(team) ?? 0) % TEAM_COLOURS}`;
}

/**
 * Clears a canvas, and gives a brush that counts in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function brushFor(canvas, width, height) {
  const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const brush = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  brush.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  brush.clearRect(0, 0, width, height);
  brush.textBaseline = 'middle';
  brush.font = `11px ${themed('font')}`;
  return brush;
}

/**
 * Cuts a text short, if it is too wide.
 * @param {CanvasRenderingContext2D} brush
 * @param {string} text
 * @param {number} width
 */
export function shortened(brush, text, width) {
  if (brush.measureText(text).width <= width) return text;
  const letters = [...text].slice(0, width / 3);
  while (letters.length && brush.measureText(`${letters.join('')}…`).width > width) letters.pop();
  return `${letters.join('')}…`;
}
