// Writes dist/: the client as one file, and the licences of all that is in it.
const fs = require('node:fs');
const path = require('node:path');
const esbuild = require('esbuild');

const { metafile } = esbuild.buildSync({
  absWorkingDir: __dirname,
  entryPoints: ['extension.js'],
  outdir: 'dist',
  bundle: true,
  minify: true,
  metafile: true,
  platform: 'node',
  target: 'node18',
  external: ['vscode'],
});

/**
 * @param {string} folder A package's, from here.
 * @returns {string}
 */
function noticeOf(folder) {
  const whole = path.join(__dirname, folder);
  const licence = fs.readdirSync(whole).find((name) => /^licen[cs]e/i.test(name));
  if (!licence) throw new Error(`${folder} has no licence file`);
  return `==== ${path.basename(folder)} ====\n\n${fs.readFileSync(path.join(whole, licence), 'utf8')}`;
}

const packages = new Set(Object.keys(metafile.inputs).flatMap((file) => file.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
fs.writeFileSync(path.join(__dirname, 'dist/NOTICES.txt'), [...packages].sort().map(noticeOf).join('\n'));
fs.copyFileSync(path.join(__dirname, '../../LICENSE'), path.join(__dirname, 'dist/LICENSE.txt'));
