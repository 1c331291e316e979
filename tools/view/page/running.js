// The pictures of what the chosen unit is running, lit as it runs them. The unit has a fixed slot for each sort of thing that it
// runs at any time in the fight, so that nothing moves when one of them starts or ends.
import { itemsAround, locate, project } from './catalog.js';
import { readPicture } from './data.js';
import { SVG, fill, iconButton, make, menu, panel } from './dom.js';
import { clamp, groupBy } from './numbers.js';
import { PictureView, sizeOf } from './picture.js';
import { WORLD } from './recording.js';
import { keep } from './route.js';
import { split } from './split.js';

/**
 * @import { Place } from './data.js'
 * @import { Playback } from './playback.js'
 * @import { Recording } from './recording.js'
 * @typedef {{picture: number, from: number, to: number}} Turn A stretch for which something in a picture is under way
 */

const SLOTS = /** @type {const} */ (['States', 'Trees', 'Timelines']);
/** What decides says more about a unit than what it has decided on, and that more than what merely lasts on it. */
const RANKS = [
  ['skill', 'action', 'timeline'],
  ['behavior', 'dialogue', 'graph', 'trigger'],
];
const GLOW_SECONDS = 0.15; // long enough to see what took no time, while the fight plays

/** @param {number} picture */
function slotOf(picture) {
  const { kind } = project.pictures[picture];
  return kind === 'machine' ? 'States' : kind === 'timeline' ? 'Timelines' : 'Trees';
}

/** @param {number} picture */
function rankOf(picture) {
  const { word } = project.items[project.pictures[picture].item];
  return slotOf(picture) === 'Trees' ? RANKS.findIndex((words) => words.includes(word)) : 0;
}

/**
 * Its title without the word that starts it, for which a slot has no room.
 * @param {number} picture
 */
const labelOf = (picture) => project.pictures[picture].title.replace(/^\S+ |: timeline$/g, '');

/** @type {Map<Place, number[]>} */
const picturesByPlace = new Map();

/**
 * The pictures that show a place. A fight's own script is left out, as the source shows that.
 * @param {Place} place
 * @param {number} item The declaration that it is in, if that is known
 */
function picturesOf(place, item = -1) {
  let pictures = picturesByPlace.get(place);
  if (pictures) return pictures;
  const owners = project.items[item] ? [project.items[item]] : itemsAround(place);
  pictures = owners
    .flatMap((owner) => (owner.fight === undefined ? owner.pictures : []))
    .filter((picture) => project.pictures[picture].kind !== 'talents' && (readPicture(picture)?.includes(`="${place}"`) ?? true));
  picturesByPlace.set(place, pictures);
  return pictures;
}

/**
 * @param {Recording} recording
 * @param {number} unit
 * @returns {Turn[]} In the order in which they start
 */
function turnsOf(recording, unit) {
  const { texts } = recording.fight;
  const { active, fired, playheads } = recording.doingsOf(unit);
  return [
    ...[...active.rows, ...fired.rows].flatMap(([, place, item, from, to]) =>
      picturesOf(texts[place], item).map((picture) => ({ picture, from, to })),
    ),
    ...playheads.rows.flatMap(({ place, from, to }) => picturesOf(texts[place]).map((picture) => ({ picture, from, to }))),
  ].sort((a, b) => a.from - b.from);
}

/**
 * Joins each picture's turns into unbroken runs.
 * @param {Turn[]} turns In the order in which they start, as the runs are too
 */
function runsOf(turns) {
  /** @type {Turn[]} */
  const runs = [];
  /** @type {Map<number, Turn>} */
  const latest = new Map();
  for (const turn of turns) {
    const run = latest.get(turn.picture);
    if (run && turn.from <= run.to) run.to = Math.max(run.to, turn.to);
    else latest.set(turn.picture, (runs[runs.length] = { ...turn }));
  }
  return runs;
}

/**
 * Leaves out a tree that runs only while its declaration's one timeline does, as that says it all.
 * @param {Turn[]} runs
 */
function withoutEchoes(runs) {
  const byPicture = groupBy(runs, (run) => run.picture);
  const echoes = [...byPicture].flatMap(([picture, own]) => {
    const timelines = project.items[project.pictures[picture].item].pictures.filter((other) => slotOf(other) === 'Timelines');
    const played = (slotOf(picture) === 'Trees' && timelines.length === 1 && byPicture.get(timelines[0])) || [];
    return own.every((run, index) => played[index]?.from <= run.from && run.to <= played[index].to + 1) ? picture : [];
  });
  return runs.filter((run) => !echoes.includes(run.picture));
}

/**
 * How much of the panel's height the tallest of some pictures needs, to be read.
 * @param {Turn[]} runs
 */
function shareFor(runs) {
  const tallest = Math.max(...[...new Set(runs.map((run) => run.picture))].map((picture) => sizeOf(picture).height));
  return clamp((0.7 * tallest + 32) / (0.54 * innerHeight), 0.3, 0.68);
}

/**
 * Who has the most to show.
 * @param {Recording} recording
 */
export function busiestUnit({ fight }) {
  /** @type {Map<number, Set<number>>} */
  const seen = new Map();
  for (const marks of [fight.active, fight.fired])
    for (const [unit, place, item] of marks) {
      const pictures = seen.get(unit) ?? new Set();
      for (const picture of picturesOf(fight.texts[place], item)) seen.set(unit, pictures.add(picture));
    }
  const scoreOf = (/** @type {number} */ unit) => new Set([...(seen.get(unit) ?? [])].map(slotOf)).size;
  return (
    [...seen.keys()].sort((a, b) => scoreOf(b) - scoreOf(a) || Number(a === WORLD) - Number(b === WORLD) || a - b)[0] ??
    (fight.units.length ? 0 : WORLD)
  );
}

class Slot {
  /** @type {Turn[]} */
  #runs = [];
  /** @type {number[]} */
  #pictures = [];
  #chooser = menu('Picture', [], () => this.update());
  #playback;
  #view;
  #keptPin;
  /** @type {SVGElement | undefined} */
  #subject;

  /**
   * @param {string} name
   * @param {Playback} playback
   * @param {(place: Place) => void} showSource
   */
  constructor(name, playback, showSource) {
    this.#playback = playback;
    this.#view = new PictureView(`zoom of ${name}`, false);
    this.#view.onSelect = (part) => part.dataset.at && showSource(part.dataset.at);
    this.#keptPin = keep(`pin of ${name}`, () => this.#chooser.selectedIndex > 0 && this.#chooser.selectedOptions[0].text);
    this.#chooser.title = 'Follow the unit, or keep one picture in sight';
    const enlarge = iconButton('enlarge', 'Fill the panel, or share it again', () => this.element.classList.toggle('is-enlarged'));
    this.element = make(
      'div',
      { class: 'slot', 'data-slot': name },
      make('header', '', make('h3', '', name), this.#chooser, enlarge),
      this.#view.element,
    );
  }

  /** @param {Turn[]} runs */
  setRuns(runs) {
    this.#runs = runs;
    this.#pictures = [...new Set(runs.map((run) => run.picture))];
    const titles = this.#pictures.map(labelOf);
    fill(
      this.#chooser,
      ['', ...titles].map((title) => make('option', '', title)),
    );
    this.#chooser.selectedIndex = this.#keptPin ? titles.indexOf(this.#keptPin) + 1 : 0;
    this.#keptPin = undefined;
  }

  /**
   * The newest of the highest rank that is under way; or what ended last; or what will start first.
   * @param {number} moment
   */
  #pictureAt(moment) {
    const { recording } = this.#playback;
    // A handler that only flashes would make the slot flicker, so it never displaces what lasts.
    const weigh = (/** @type {Turn} */ run) =>
      recording.timeOf(run.to) - recording.timeOf(run.from) > GLOW_SECONDS ? rankOf(run.picture) : -2;
    let best = this.#runs[0];
    for (const run of this.#runs) {
      if (run.from > moment) break;
      if (
        best.to > moment
          ? run.to > moment && weigh(run) >= weigh(best)
          : run.to > moment || (run.to >= best.to && weigh(run) >= Math.min(weigh(best), -1))
      )
        best = run;
    }
    return best.picture;
  }

  /**
   * Keeps in sight the innermost of what is under way, which is the last in the source; or else what has just happened.
   * @param {boolean} isNewPicture
   */
  #followAction(isNewPicture) {
    const view = this.#view;
    const having = (/** @type {string} */ name) => view.parts.filter((part) => part.classList.contains(name));
    const lit = [having('is-active'), having('is-fired')].find((parts) => parts.length) ?? [];
    const [innermost] = lit
      .map((part) => ({ part, ...locate(part.dataset.at ?? '') }))
      .sort((a, b) => b.line - a.line || b.column - a.column);
    const subject = innermost?.part ?? (isNewPicture ? view.parts[0] : this.#subject);
    if (subject === this.#subject && !isNewPicture) return;
    this.#subject = subject;
    queueMicrotask(() => subject?.isConnected && view.follow(subject, !isNewPicture));
  }

  update() {
    if (!this.#runs.length) return;
    const { recording, moment, unit, isPlaying } = this.#playback;
    const { texts } = recording.fight;
    const view = this.#view;
    const followed = this.#pictureAt(moment);
    const before = view.index;
    view.show(this.#pictures[this.#chooser.selectedIndex - 1] ?? followed);
    const label = `${labelOf(followed)} (auto)`;
    if (this.#chooser.options[0].text !== label) this.#chooser.options[0].text = label;

    const doings = recording.doingsOf(unit);
    const since = isPlaying
      ? recording.momentAt(recording.timeOf(moment) - GLOW_SECONDS)
      : recording.momentAt(recording.timeOf(moment) - 1 / project.frameRate) + 1;
    const active = new Set(doings.active.at(moment).map((mark) => texts[mark[1]]));
    const fired = new Set(doings.fired.at(Math.min(since, moment), moment).map((mark) => texts[mark[1]]));
    for (const part of view.parts) {
      const place = part.dataset.at ?? '';
      part.classList.toggle('is-active', active.has(place));
      part.classList.toggle('is-fired', fired.has(place) && !active.has(place));
    }
    if (view.svg?.dataset.timeline) {
      const playheads = doings.playheads.at(moment).filter(({ place }) => texts[place] === view.svg?.dataset.timeline);
      movePlayheads(
        view.svg,
        playheads.map(({ track }) => recording.sample(track, 1, moment)[0]),
      );
    } else this.#followAction(view.index !== before);
  }
}

/**
 * @param {SVGSVGElement} svg
 * @param {number[]} seconds One for each time that the timeline is being played
 */
function movePlayheads(svg, seconds) {
  const { x, y, width, height } = svg.viewBox.baseVal;
  for (const line of svg.querySelectorAll('.playhead, .beyond')) line.remove();
  for (const second of seconds) {
    const wanted = Number(svg.dataset.origin) + second * Number(svg.dataset.scale);
    const across = Math.min(wanted, x + width - 2);
    // Where clips have computed times, a timeline may outlast its ruler.
    if (wanted > across) {
      const label = svg.appendChild(document.createElementNS(SVG, 'text'));
      for (const [name, value] of Object.entries({ class: 'beyond', x: across - 4, y: y + height - 4, 'text-anchor': 'end' }))
        label.setAttribute(name, `${value}`);
      label.textContent = `at ${second.toFixed(2)}s →`;
    }
    const line = svg.appendChild(document.createElementNS(SVG, 'line'));
    for (const [name, value] of Object.entries({ class: 'playhead', x1: across, x2: across, y1: y, y2: y + height }))
      line.setAttribute(name, `${value}`);
  }
}

/**
 * @param {Playback} playback
 * @param {(place: Place) => void} showSource
 */
export function runningOf(playback, showSource) {
  const { recording } = playback;
  const { units } = recording.fight;
  const slots = SLOTS.map((name) => new Slot(name, playback, showSource));
  const body = make('div', 'slots');
  /** @type {[number, string][]} */
  const choices = units.map(({ name }, unit) => [unit, name]);
  const chooser = menu('Unit', [...choices, [WORLD, 'the world']], (unit) => playback.choose(Number(unit)));
  /** @type {number | undefined} */
  let shown;

  function arrange() {
    const { unit } = playback;
    // A unit's own body is run as it appears, which is nothing to watch.
    const isWorthWatching = (/** @type {Turn} */ run) =>
      project.pictures[run.picture].item !== units[unit]?.item || run.to > units[unit].from + 1;
    const runs = groupBy(withoutEchoes(runsOf(turnsOf(recording, unit))).filter(isWorthWatching), (run) => slotOf(run.picture));
    SLOTS.forEach((name, index) => slots[index].setRuns(runs.get(name) ?? []));
    const [states, trees, timelines] = slots.map((slot, index) => (runs.has(SLOTS[index]) ? slot.element : undefined));
    for (const { element } of slots) element.style.flex = '';
    const graphs = states && trees ? split('graphs', 'row', 0.45, states, trees) : (states ?? trees);
    const all =
      graphs && timelines
        ? split('timelines', 'column', 1 - shareFor(runs.get('Timelines') ?? []), graphs, timelines)
        : (graphs ?? timelines);
    fill(body, [all ?? make('p', 'hint', `In this fight, ${units[unit]?.name ?? 'the world'} runs nothing that has a picture.`)]);
    chooser.value = `${unit}`;
    shown = unit;
  }

  playback.follow(() => {
    if (shown !== playback.unit) arrange();
    for (const slot of slots) slot.update();
  });
  return panel('running', [make('h2', '', 'Running on'), chooser], body);
}
