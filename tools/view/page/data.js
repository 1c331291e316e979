// What `cantrip view` writes into the page, each in a <script type="application/json">: the Project in #project, each
// picture's SVG as a string in #picture-N, and each Fight in #fight-N. All that a Fight holds was read from the VM.

/**
 * "FILE:LINE:COLUMN", where FILE is an index of the project's `files`. Lines and columns count from 1, and columns count
 * characters. In a picture, each node, clip, state, talent and cell has its place as `data-at`.
 * @typedef {string} Place
 */

/**
 * @typedef {object} Project
 * @property {string} title
 * @property {number} frameRate
 * @property {{path: string, text: string}[]} files
 * @property {Item[]} items
 * @property {Picture[]} pictures
 * @property {{name: string, seconds: number, failure: string | null}[]} fights
 * @property {RelationCell[]} relations
 * @property {TalentTree[]} talentTrees
 * @property {Talent[]} talents
 * @property {Learner[]} learners
 * @property {{script: string, version: number} | null} watch With `--watch`: the URL, beside the page, of a script that
 *   calls `cantripStatus` with a Status. It is removed when the watch ends
 */

/**
 * @typedef {object} Status
 * @property {number} version Of the page that is now on the disk
 * @property {string} errors What the compiler printed, if the newest sources do not compile; or ""
 */

/**
 * A declaration, a constant or a world variable; or, with the word `relations`, the relation table.
 * @typedef {object} Item
 * @property {string} name
 * @property {string} word Such as `skill`, `behavior` or `test`
 * @property {string} head Such as `buff chill(power: num = 1)`
 * @property {string} doc Plain text, with `code` in backticks
 * @property {Place} place
 * @property {number} lastLine
 * @property {number[]} pictures
 * @property {[number, Place][]} usedBy Each item that names it, and where. -1 is code at the top of a file
 * @property {number} [fight] Of a scenario or a test
 */

/**
 * A timeline's <svg> also has `data-timeline`, a Place; and `data-origin` and `data-scale`, by which second `t` of it is at
 * x = origin + t * scale. In the matrix, a cell has `data-present` and `data-arriving`; and a talent has `data-talent`. These
 * three are names.
 * @typedef {object} Picture
 * @property {'tree' | 'machine' | 'flow' | 'talents' | 'timeline' | 'relations'} kind
 * @property {string} title
 * @property {number} item
 * @property {string | null} problem Why it has no SVG
 */

/**
 * What happens when a state arrives on a unit that has another. Any pair that is not listed is allowed.
 * @typedef {object} RelationCell
 * @property {string} present
 * @property {string} arriving
 * @property {'rejects' | 'clears' | 'suppresses'} verb The one that arrives clears; the one that is present does the others
 * @property {string} rule As it is written, which may be about their parents
 * @property {Place} place
 * @property {number[]} presentBuffs The items that bring each state
 * @property {number[]} arrivingBuffs
 */

/**
 * These three are the pack's own rows: see vm/combat/talent.c.
 * @typedef {object} TalentTree
 * @property {number} item
 * @property {string | null} points The attribute that pays. Trees with the same one share it
 * @property {number} pointsPerTier
 *
 * @typedef {object} Talent
 * @property {string} name
 * @property {number} item
 * @property {number} tree
 * @property {number} ranks
 * @property {number} cost
 * @property {number} tier
 * @property {[number, number][]} needsAll A talent and its rank
 * @property {[number, number][]} needsAny
 * @property {number[]} links
 * @property {number[]} excludes
 * @property {boolean} isRoot
 * @property {boolean} isStart
 *
 * @typedef {object} Learner A kind of unit that has talent trees, as it is when it is spawned
 * @property {number} item
 * @property {number[]} trees
 * @property {number[]} given Talents
 * @property {(number | null)[]} points For each of its trees
 */

/**
 * Values through a fight, as one flat list: a moment, its values, a later moment, its values, and so on. Between two such keys
 * they are linear in time. That is true only at moments, so look at no other time.
 * @typedef {number[]} Track
 */

/**
 * A moment is an index of `times`: every frame, and every instant between at which something happened, as the world is once
 * that instant is over. `from` is a thing's first moment, and `to` the one after its last. A unit is an index of `units`, or -1
 * for the world. Angles are in degrees, from z towards x.
 * @typedef {object} Fight
 * @property {number[]} times In seconds
 * @property {string[]} texts A Text is an index of these
 * @property {Unit[]} units
 * @property {[unit: number, name: Text, stacks: number, isDormant: 0 | 1, from: number, to: number][]} buffs
 * @property {[unit: number, place: Text, item: number, from: number, to: number][]} active Each node, clip and state while
 *   it is under way, with all those around it unless they have moved on and left it to play out. `item` is the declaration
 *   that it is written in
 * @property {[unit: number, place: Text, item: number, from: number, to: number][]} fired Each that began at those moments,
 *   even if it took no time. One that begins on every step is one entry
 * @property {{unit: number, place: Text, from: number, to: number, track: Track}[]} playheads `place` is a picture's
 *   `data-timeline`, and the track has its second
 * @property {Box[]} boxes
 * @property {[moment: number, line: Text, unit: number, account: number][]} log As `cantrip run` prints it. A line that starts
 *   with spaces is a clip. `account` is -1 if there is none
 * @property {[summary: Text, reasons: [depth: number, value: Text, text: Text, place: Text][]][]} accounts As `:why` gives
 *   them. `value` and `place` may be ""
 */

/** @typedef {number} Text */

/**
 * @typedef {object} Unit
 * @property {string} name
 * @property {number} item Its kind, or -1
 * @property {number} from
 * @property {number} to
 * @property {Track} pose x, z, angle and radius
 * @property {Track} state Health, most health, team, and 1 if it is alive
 */

/**
 * A shape as it looks from above. One that does not outlast its instant has that one moment.
 * Its track has x, z, angle, a and b. A circle has radius a. A rectangle is a wide and b long.
 * A capsule has radius a, and b between the centres of its caps. A sector has radius a, and is b degrees wide.
 * @typedef {object} Box
 * @property {'hitbox' | 'hurtbox' | 'projectile' | 'field'} role
 * @property {'circle' | 'rectangle' | 'capsule' | 'sector'} form
 * @property {string} name Of what opened it
 * @property {number} unit
 * @property {number} from
 * @property {number} to
 * @property {Track} track
 */

/**
 * @param {string} id
 * @returns {any}
 */
function read(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? 'null');
}

/** @returns {Project} */
export const readProject = () => read('project');

/**
 * @param {number} index
 * @returns {string | null}
 */
export const readPicture = (index) => read(`picture-${index}`);

/**
 * @param {number} index
 * @returns {Fight}
 */
export const readFight = (index) => read(`fight-${index}`);
