// Cuts source text into lines of coloured pieces. Few words are reserved, so the others count only where a statement starts.

/** @typedef {{text: string, kind: string}} Piece */

const NAME = String.raw`[\p{L}_][\p{L}\p{N}\p{M}_]*`;
const WORD_END = String.raw`(?![\p{L}\p{N}\p{M}_])`;
const STARTS = String.raw`(?<=(?:^|[{};])[ \t]*(?:(?:extern|native) )?)`;
const RESERVED = 'and|check|else|event|every|expect|for|if|in|is|let|modify|not|on|or|pulse|return|var|wait|weight|when|while|with';
const CONTROLS =
  'sequence|selector|random|parallel|race|branch|timeline|passive|relations|any|commit|release|fail|refuse|break|continue|hold|loop|atomic|reactive';

/** @param {Record<string, string>} kinds The first that matches is taken */
const scannerOf = (kinds) =>
  new RegExp(
    Object.entries(kinds)
      .map(([kind, pattern]) => `(?<${kind}>${pattern})`)
      .join('|'),
    'gmu',
  );

const SCRIPT = scannerOf({
  comment: String.raw`//.*|/\*[^]*?\*/`,
  string: String.raw`"(?:[^"\\\n]|\\.)*"`,
  number: String.raw`\d[\d_]*(?:\.\d+)?(?:[eE][-+]?\d+)?(?:%|\p{L}*)|(?:true|false|none|forever)${WORD_END}`,
  keyword: [
    `(?:${RESERVED})${WORD_END}`,
    String.raw`(?:${CONTROLS})(?=[ \t]*(?:$|[{};]|//|(?:${CONTROLS}|for|when|until) ))`,
    String.raw`(?:until|from|increase|allows|rejects|clears|suppresses)(?= [\p{L}\d_"(])`,
    String.raw`(?=[a-z])${STARTS}[a-z_]+(?= +(?!(?:and|or|in|is|on|when|weight|allows|rejects|clears|suppresses) )[\p{L}_"])`,
  ].join('|'),
  property: `${NAME}(?=:)`,
  call: String.raw`${NAME}(?=\()`,
  name: NAME,
});

const XML = scannerOf({
  comment: '<!--[^]*?-->',
  string: `(?<==)(?:"[^"]*"|'[^']*')`,
  keyword: `</?${NAME}|/?>`,
  property: `${NAME}(?==)`,
  name: NAME,
});

const TABLE = scannerOf({ string: '"[^"]*"', number: String.raw`\d[\d.]*(?:%|\p{L}*)`, name: NAME });

/**
 * @param {string} path
 * @param {string} source
 * @returns {Piece[][]} The pieces of each line
 */
export function highlight(path, source) {
  const text = source.replace(/^\uFEFF/, '').replace(/\r\n/g, '\n');
  /** @type {Piece[][]} */
  const lines = [[]];
  let done = 0;

  /**
   * @param {number} end
   * @param {string} kind
   */
  function cut(end, kind) {
    for (const [index, piece] of text.slice(done, end).split('\n').entries()) {
      if (index) lines.push([]);
      if (piece) lines[lines.length - 1].push({ text: piece, kind });
    }
    done = end;
  }

  for (const match of text.matchAll(/\.xml$/i.test(path) ? XML : /\.csv$/i.test(path) ? TABLE : SCRIPT)) {
    const groups = match.groups ?? {};
    cut(match.index, '');
    cut(match.index + match[0].length, Object.keys(groups).find((kind) => groups[kind]) ?? '');
  }
  cut(text.length, '');
  return lines;
}
