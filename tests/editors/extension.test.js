// Tests the extension as it was unpacked from the .vsix into EXTENSION.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { test } = require('node:test');
const { documentOf, load } = require('./vscode');

const packed = (file) => path.join(process.env.EXTENSION, file);
const manifest = require(packed('package.json'));
const SERVER = path.join(__dirname, 'server.sh');

async function open(t, editor) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'cantrip-'));
  const log = (process.env.SERVER_LOG = path.join(folder, 'log'));
  fs.writeFileSync(log, '');
  fs.mkdirSync(path.join(folder, 'my tools'));
  fs.symlinkSync(SERVER, path.join(folder, 'my tools/cantrip'));
  const loaded = load(packed(manifest.main), { folder, settings: { path: SERVER }, ...editor });
  t.after(async () => {
    await loaded.extension.deactivate();
    await new Promise((resolve) => fs.rm(folder, { recursive: true, maxRetries: 5 }, resolve));
  });
  await loaded.extension.activate({ subscriptions: [] });
  const heard = (text) => fs.readFileSync(log, 'utf8').split('\n').filter((line) => line.includes(text));
  return { ...loaded, heard, starts: () => heard('arguments:').length };
}

test('it holds what its manifest names, and has the version of the compiler', () => {
  const { languages, grammars } = manifest.contributes;
  assert.equal(require(packed(languages[0].configuration)).comments.lineComment, '//');
  assert.equal(require(packed(grammars[0].path)).scopeName, grammars[0].scopeName);
  assert.match(fs.readFileSync(packed('dist/NOTICES.txt'), 'utf8'), /== vscode-languageclient ==/);
  assert.match(fs.readFileSync(packed('dist/LICENSE.txt'), 'utf8'), /The Cantrip authors/);
  assert.equal(`cantrip ${manifest.version}`, process.env.VERSION);
});

test('it starts the server with the paths of the build', async (t) => {
  const { heard, errors } = await open(t, { skills: ['a.skill'], settings: { path: 'my tools/cantrip', paths: ['src'] } });
  assert.deepEqual(heard('arguments:'), ['arguments: lsp']);
  assert.deepEqual(JSON.parse(heard('"initialize"')[0]).params.initializationOptions, { paths: ['src'] });
  assert.deepEqual(errors, []);
});

test('XML starts the server only if its root is <cantrip>', async (t) => {
  const other = documentOf('/pom.xml', 'xml', '<!-- <cantrip> --><project><cantrip/></project>');
  const { starts, heard, fire } = await open(t, { documents: [other] });
  await fire('OpenTextDocument', other);
  assert.equal(starts(), 0);
  await fire('OpenTextDocument', documentOf('/ogre.xml', 'xml', '<?xml version="1.0"?>\n<!-- <b> -->\n<cantrip/>'));
  assert.equal(starts(), 1);
  assert.deepEqual(JSON.parse(heard('"initialize"')[0]).params.initializationOptions, {});
});

test('nothing runs until the workspace is trusted', async (t) => {
  const { starts, fire, vscode } = await open(t, { skills: ['a.skill'], isTrusted: false });
  await fire('cantrip.restart');
  assert.equal(starts(), 0);
  vscode.workspace.isTrusted = true;
  await fire('GrantWorkspaceTrust');
  assert.equal(starts(), 1);
});

test('a missing program is named, and a better setting starts it', async (t) => {
  const settings = { path: 'no-such-cantrip' };
  const { starts, fire, errors } = await open(t, { skills: ['a.skill'], settings });
  assert.equal(errors.length, 1);
  assert.match(errors[0], /"no-such-cantrip".*cantrip\.path/);
  settings.path = SERVER;
  await fire('ChangeConfiguration', { affectsConfiguration: (section) => section === 'cantrip' });
  assert.equal(starts(), 1);
});

test('each restart shuts down the server before it', async (t) => {
  const { starts, heard, fire } = await open(t, { skills: ['a.skill'] });
  await Promise.all([fire('cantrip.restart'), fire('cantrip.restart')]);
  assert.equal(starts(), 3);
  assert.equal(heard('"shutdown"').length, 2);
});
