// Usage: mark.js GRAMMAR FILE...   Writes FILE.marked for each, as mark.vim does, by the tokeniser that VS Code uses.
const fs = require('node:fs');
const oniguruma = require('vscode-oniguruma');
const textmate = require('vscode-textmate');

const CLASSES = {
  'keyword.control': 'keyword',
  'storage.modifier': 'keyword',
  'storage.type': 'kind',
  'entity.name.type': 'declared',
  'entity.name.function': 'call',
  'support.type.property-name': 'property',
  'variable.parameter': 'argument',
  'support.type': 'type',
  'constant.language': 'boolean',
  'constant.numeric': 'number',
  'constant.numeric.time': 'time',
  'string.quoted.double': 'string',
  'constant.character.escape': 'escape',
  'comment.block': 'comment',
  'comment.line.double-slash': 'comment',
  'comment.line.documentation': 'doc',
  'invalid.illegal': 'mistake',
  'keyword.operator': '',
  'variable.other': '',
  source: '',
};

function markLine(line, tokens) {
  const runs = [];
  for (const { startIndex, endIndex, scopes } of tokens) {
    const name = CLASSES[scopes.at(-1).replace(/\.cantrip$/, '')];
    if (name === undefined) throw new Error(`unknown scope ${scopes.at(-1)}`);
    if (runs.at(-1)?.name !== name) runs.push({ name, text: '' });
    runs.at(-1).text += line.slice(startIndex, endIndex);
  }
  return runs.map(({ name, text }) => (name && text ? `‹${name} ${text}›` : text)).join('');
}

async function main([grammarFile, ...files]) {
  await oniguruma.loadWASM(fs.readFileSync(require.resolve('vscode-oniguruma/release/onig.wasm')));
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => textmate.parseRawGrammar(fs.readFileSync(grammarFile, 'utf8'), grammarFile),
  });
  const grammar = await registry.loadGrammar('source.cantrip');
  for (const file of files) {
    let state = textmate.INITIAL;
    let marked = '';
    for (const line of fs.readFileSync(file, 'utf8').replace(/\n$/, '').split('\n')) {
      const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
      marked += `${markLine(line, tokens)}\n`;
      state = ruleStack;
    }
    fs.writeFileSync(`${file}.marked`, marked);
  }
}

main(process.argv.slice(2));
