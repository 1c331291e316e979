// Arithmetic and the writing of numbers.

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/**
 * How many of the first indexes pass a test that, once it fails, fails for all the rest.
 * @param {number} count
 * @param {(index: number) => boolean} passes
 */
export function countWhile(count, passes) {
  let low = 0;
  for (let high = count; low < high;) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The next of 1, 2, 5, 10, 20 and so on, which go below 1 too.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
}

/**
 * @param {number} value
 * @param {number} decimals At most
 */
export const brief = (value, decimals = 2) => `${Number(value.toFixed(decimals))}`;

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/**
 * @template Row, Key
 * @param {Iterable<Row>} rows
 * @param {(row: Row) => Key} keyOf
 * @returns {Map<Key, Row[]>} In the order in which each key is first met
 */
export function groupBy(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.get(key)?.push(row)) groups.set(key, [row]);
  }
  return groups;
}
