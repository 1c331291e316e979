// Tries points in a talent tree, as one kind of unit.
import { addressOf, project } from './catalog.js';
import { button, fill, icon, make, menu, prose } from './dom.js';
import { brief, counted } from './numbers.js';
import { keep, keepAlways } from './route.js';
import { Build } from './talent_rules.js';

/**
 * @import { Learner } from './data.js'
 * @import { PictureView } from './picture.js'
 * @import { Verdict } from './talent_rules.js'
 */

const { talents, talentTrees } = project;
const talentsByName = new Map(talents.map((talent, index) => [talent.name, index]));

/** Stands in where no unit has a tree. It starts with every start, and has no limit on its points. @type {Learner} */
const ANYONE = {
  item: -1,
  trees: talentTrees.map((_, index) => index),
  given: talents.flatMap((talent, index) => (talent.isStart ? index : [])),
  points: talentTrees.map(() => null),
};

/** @param {Learner} learner */
const nameOf = (learner) => project.items[learner.item]?.name ?? 'any unit';

/** @type {Map<Learner, Build>} */
const builds = new Map();

/** @type {Map<string, [string, number][]>} */
const kept = new Map(
  keepAlways('talents', () => {
    for (const [learner, build] of builds)
      kept.set(
        nameOf(learner),
        [...build.ranks].map(([talent, rank]) => [talents[talent].name, rank]),
      );
    return [...kept];
  }),
);

/** @param {Learner} learner */
function buildOf(learner) {
  let build = builds.get(learner);
  if (build) return build;
  builds.set(learner, (build = new Build(project, learner)));
  // The rules may have been edited since these were taken, so they are asked again.
  for (let grew = true; grew;) {
    grew = false;
    for (const [name, rank] of kept.get(nameOf(learner)) ?? []) {
      const talent = talentsByName.get(name);
      if (talent !== undefined && build.rank(talent) < rank && build.take(talent).answer === 'ok') grew = true;
    }
  }
  return build;
}

/**
 * @param {Build} build
 * @param {number} talent
 * @param {Verdict} verdict
 */
function explain(build, talent, { answer, other = talent }) {
  const row = talents[talent];
  const named = (/** @type {number} */ index) => `\`${talents[index].name}\``;
  const needed = (/** @type {[number, number]} */ [index, rank]) => named(index) + (talents[index].ranks > 1 ? ` at rank ${rank}` : '');
  const unmet = row.needsAll.filter(([index, rank]) => build.rank(index) < rank);
  const below = build.spent(({ tree, tier }) => tree === row.tree && tier < row.tier);
  const { spent, limit } = build.purse(row.tree);
  return {
    ok: '',
    unknown_talent: 'It is in none of this unit’s trees.',
    at_maximum: 'It has all its ranks.',
    only_given: build.rank(talent) ? 'The unit starts with this rank.' : 'Only a unit that starts with it can have it.',
    excluded: `It cannot be held with ${named(other)}.`,
    tier_locked: `It needs ${counted(row.tier * talentTrees[row.tree].pointsPerTier, 'point')} in lower tiers, which have ${brief(below)}.`,
    needs_talent: `It needs ${unmet.length ? unmet.map(needed).join(' and ') : row.needsAny.map(needed).join(' or ')}.`,
    not_linked: `It needs a neighbour: ${row.links.map(named).join(' or ')}.`,
    no_points: `It costs ${counted(row.cost, 'point')}, with ${brief(limit - spent)} left.`,
    not_taken: 'It has no rank to give back.',
    still_needed: `${named(other)} could not stay without it.`,
  }[answer];
}

/**
 * @param {PictureView} view
 * @param {number} item The tree's
 */
export function tryTalents(view, item) {
  const tree = talentTrees.findIndex((row) => row.item === item);
  const owners = project.learners.filter((learner) => learner.trees.includes(tree));
  const learners = owners.length ? owners : [ANYONE];
  /** @type {string | undefined} */
  const keptName = keep('learner', () => nameOf(learner));
  /** @type {Learner} */
  let learner = learners.find((other) => nameOf(other) === keptName) ?? learners[0];
  /** @type {number | undefined} */
  let chosen;

  const points = make('p', 'points');
  const about = make('div');
  const refusal = make('p', { class: 'refusal', role: 'status' });
  const actions = make(
    'div',
    'actions',
    button('', () => change(false), icon('plus'), 'Take'),
    button('', () => change(true), icon('minus'), 'Refund'),
  );
  const chooser = menu(
    'Kind of unit',
    learners.map((other, index) => [index, nameOf(other)]),
    (index) => {
      learner = learners[Number(index)];
      update();
    },
  );
  chooser.selectedIndex = learners.indexOf(learner);
  const reset = button('', () => (buildOf(learner).reset(tree), update()), 'Reset');

  /** @param {boolean} isRefund */
  function change(isRefund) {
    if (chosen === undefined) return;
    const build = buildOf(learner);
    const verdict = isRefund ? build.refund(chosen) : build.take(chosen);
    update();
    showRefusal(chosen, verdict);
  }

  /**
   * @param {number} talent
   * @param {Verdict} verdict
   */
  function showRefusal(talent, verdict) {
    const text = explain(buildOf(learner), talent, verdict);
    fill(refusal, text ? [...prose(text), make('small', '', verdict.answer)] : []);
  }

  function update() {
    const build = buildOf(learner);
    for (const part of view.parts) {
      const talent = talentsByName.get(part.dataset.talent ?? '');
      if (talent === undefined) continue;
      const rank = build.rank(talent);
      const isOpen = build.checkTaking(talent).answer === 'ok';
      part.classList.toggle('is-taken', rank > 0);
      part.classList.toggle('is-available', !rank && isOpen);
      part.classList.toggle('is-locked', !rank && !isOpen);
      part.querySelector('.rank')?.replaceChildren(`${rank}/${talents[talent].ranks}`);
    }
    const { spent, limit } = build.purse(tree);
    const purse = talentTrees[tree].points;
    fill(points, [
      make('strong', '', limit < Infinity ? `${brief(spent)} of ${brief(limit)}` : brief(spent)),
      ...prose(` ${purse ? `\`${purse}\`` : 'points'} spent`),
    ]);
    fill(refusal, []);
    actions.hidden = chosen === undefined;
    if (chosen === undefined) return fill(about, [make('p', 'hint', 'Click a talent to take a rank. A right click gives one back.')]);
    const row = talents[chosen];
    const declared = project.items[row.item];
    fill(about, [
      make('h2', '', make('a', { href: addressOf(declared) }, row.name)),
      make('p', 'aside', `Rank ${build.rank(chosen)} of ${row.ranks} · ${counted(row.cost, 'point')} a rank`),
      declared.doc && make('p', '', ...prose(declared.doc)),
    ]);
    if (!build.rank(chosen)) showRefusal(chosen, build.checkTaking(chosen));
  }

  view.onPress = (part, isRefund) => part.dataset.talent !== undefined && change(isRefund);
  update();
  return {
    element: make('div', '', make('div', 'actions', chooser, reset), points, about, actions, refusal),
    /** @param {SVGElement} part */
    onSelect(part) {
      chosen = talentsByName.get(part.dataset.talent ?? '');
      update();
    },
  };
}
