// What a unit may take and give back. These are the rules of vm/combat/talent.c, and a test holds them to the VM's answers.

/**
 * @import { Learner, Talent, TalentTree } from './data.js'
 *
 * @typedef {object} Verdict
 * @property {'ok' | 'unknown_talent' | 'at_maximum' | 'only_given' | 'excluded' | 'tier_locked' | 'needs_talent' | 'not_linked'
 *   | 'no_points' | 'not_taken' | 'still_needed'} answer As the library's `talent_answer` has it
 * @property {number} [other] The talent that stands in the way
 *
 * @typedef {Map<number, number>} Ranks Of each talent that is held, in the order in which they were first taken
 */

export class Build {
  #talents;
  #trees;
  #learner;

  /**
   * @param {{talents: Talent[], talentTrees: TalentTree[]}} rules
   * @param {Learner} learner
   */
  constructor(rules, learner) {
    this.#talents = rules.talents;
    this.#trees = rules.talentTrees;
    this.#learner = learner;
    /** @type {Ranks} */
    this.ranks = new Map(learner.given.map((talent) => [talent, 1]));
  }

  /** @param {number} talent */
  rank(talent) {
    return this.ranks.get(talent) ?? 0;
  }

  /**
   * The rank that a unit starts with costs nothing, and stays.
   * @param {number} talent
   */
  #given(talent) {
    return Number(this.#learner.given.includes(talent));
  }

  /**
   * @param {(talent: Talent) => boolean} counts
   * @param {Ranks} ranks
   */
  spent(counts, ranks = this.ranks) {
    let points = 0;
    for (const [talent, rank] of ranks)
      if (counts(this.#talents[talent])) points += (rank - this.#given(talent)) * this.#talents[talent].cost;
    return points;
  }

  /**
   * What has been spent in all the trees that share a tree's points, and how many there are.
   * @param {number} tree
   */
  purse(tree) {
    const { points } = this.#trees[tree];
    const spent = this.spent((row) => (points === null ? row.tree === tree : this.#trees[row.tree].points === points));
    return { spent, limit: (points === null ? null : this.#learner.points[this.#learner.trees.indexOf(tree)]) ?? Infinity };
  }

  /**
   * What a talent needs of the others. It is the same for each of its ranks.
   * @param {number} talent
   * @param {Ranks} ranks
   * @returns {Verdict}
   */
  #checkStanding(talent, ranks) {
    const { tree, tier, needsAll, needsAny, links, isRoot } = this.#talents[talent];
    const forTier = tier * this.#trees[tree].pointsPerTier;
    if (forTier > 0 && this.spent((row) => row.tree === tree && row.tier < tier, ranks) < forTier) return { answer: 'tier_locked' };
    const isMet = (/** @type {[number, number]} */ [needed, rank]) => (ranks.get(needed) ?? 0) >= rank;
    const unmet = needsAll.find((need) => !isMet(need)) ?? (needsAny.some(isMet) ? undefined : needsAny[0]);
    if (unmet) return { answer: 'needs_talent', other: unmet[0] };
    const isLinked = !links.length || isRoot || this.#given(talent) || links.some((link) => ranks.get(link));
    return { answer: isLinked ? 'ok' : 'not_linked' };
  }

  /**
   * @param {number} talent
   * @returns {Verdict}
   */
  checkTaking(talent) {
    const row = this.#talents[talent];
    if (!this.#learner.trees.includes(row.tree)) return { answer: 'unknown_talent' };
    if (this.rank(talent) >= row.ranks) return { answer: 'at_maximum' };
    if (row.isStart && !this.#given(talent)) return { answer: 'only_given' };
    const rival = row.excludes.find((other) => this.rank(other));
    if (rival !== undefined) return { answer: 'excluded', other: rival };
    const standing = this.#checkStanding(talent, this.ranks);
    if (standing.answer !== 'ok') return standing;
    const { spent, limit } = this.purse(row.tree);
    return { answer: !row.cost || spent + row.cost <= limit ? 'ok' : 'no_points' };
  }

  /**
   * Takes the talents again from nothing, with one rank less of `refunded`, and gives one that no order of taking gets to.
   * @param {number} [refunded]
   */
  #findUnsupported(refunded) {
    const waiting = [...this.ranks.keys()];
    const ranks = new Map(waiting.map((talent) => [talent, this.#given(talent)]));
    for (let isBackwards = false; ; isBackwards = !isBackwards, waiting.reverse()) {
      let grew = false;
      let unsupported;
      for (const talent of waiting) {
        const rank = this.rank(talent) - Number(talent === refunded);
        if ((ranks.get(talent) ?? 0) >= rank) continue;
        if (this.#checkStanding(talent, ranks).answer === 'ok') {
          ranks.set(talent, rank);
          grew = true;
        } else if (unsupported === undefined || unsupported === refunded || (isBackwards && talent !== refunded)) unsupported = talent;
      }
      if (!grew || unsupported === undefined) return unsupported;
    }
  }

  /**
   * @param {number} talent
   * @returns {Verdict}
   */
  checkRefund(talent) {
    if (!this.rank(talent)) return { answer: 'not_taken' };
    if (this.rank(talent) <= this.#given(talent)) return { answer: 'only_given' };
    const other = this.#findUnsupported(talent);
    return other === undefined ? { answer: 'ok' } : { answer: 'still_needed', other };
  }

  /**
   * @param {number} talent
   * @param {number} rank
   */
  #setRank(talent, rank) {
    if (rank) this.ranks.set(talent, rank);
    else this.ranks.delete(talent);
  }

  /** @param {number} talent */
  take(talent) {
    const verdict = this.checkTaking(talent);
    if (verdict.answer === 'ok') this.#setRank(talent, this.rank(talent) + 1);
    return verdict;
  }

  /** @param {number} talent */
  refund(talent) {
    const verdict = this.checkRefund(talent);
    if (verdict.answer === 'ok') this.#setRank(talent, this.rank(talent) - 1);
    return verdict;
  }

  /**
   * Gives back all of a tree, and what depended on it in others.
   * @param {number} tree
   */
  reset(tree) {
    for (const talent of [...this.ranks.keys()]) if (this.#talents[talent].tree === tree) this.#setRank(talent, this.#given(talent));
    for (let talent; (talent = this.#findUnsupported()) !== undefined;) this.#setRank(talent, this.#given(talent));
  }
}
