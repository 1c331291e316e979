// Finds what is under way at a moment, without looking at all that a long fight holds.

const BLOCK = 64; // moments

/** @template Row */
export class Spans {
  /** The rows that touch each block. @type {number[][]} */
  #blocks = [];
  #fromOf;
  #toOf;

  /**
   * @param {Row[]} rows
   * @param {(row: Row) => number} fromOf Its first moment
   * @param {(row: Row) => number} toOf The one after its last
   */
  constructor(rows, fromOf, toOf) {
    this.rows = rows;
    this.#fromOf = fromOf;
    this.#toOf = toOf;
    rows.forEach((row, index) => {
      for (let block = Math.floor(fromOf(row) / BLOCK); block * BLOCK < toOf(row); block++) (this.#blocks[block] ??= []).push(index);
    });
  }

  /**
   * Those that hold at any moment from `first` to `last`, in the order in which they were given.
   * @param {number} first
   */
  at(first, last = first) {
    const near = new Set(this.#blocks.slice(Math.floor(first / BLOCK), Math.floor(last / BLOCK) + 1).flat());
    return [...near]
      .filter((index) => this.#fromOf(this.rows[index]) <= last && this.#toOf(this.rows[index]) > first)
      .sort((a, b) => a - b)
      .map((index) => this.rows[index]);
  }
}
