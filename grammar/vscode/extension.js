// Runs `cantrip lsp` once a trusted workspace shows a Cantrip source.
const os = require('node:os');
const path = require('node:path');
const vscode = require('vscode');
const { LanguageClient } = require('vscode-languageclient/node');
const which = require('which');

const DOCUMENTS = [
  { scheme: 'file', language: 'cantrip' },
  { scheme: 'file', pattern: '**/*.{xml,csv,tsv}' },
];

/** @type {LanguageClient | undefined} */
let client;
let isWanted = false;
/** Starts and stops wait their turn, so that there is never a second server. */
let turn = Promise.resolve();

/**
 * @param {vscode.TextDocument} document
 * @returns {boolean}
 */
function isSource(document) {
  if (document.uri.scheme !== 'file') return false;
  if (document.languageId !== 'xml') return document.languageId === 'cantrip';
  for (const [, tag] of document.getText().matchAll(/<!--[^]*?(?:-->|$)|<([^?!][^\s/>]*)/g)) {
    if (tag) return tag === 'cantrip';
  }
  return false;
}

/**
 * @param {string} setting
 * @returns {Promise<string | null>} The program's whole path, if it can be run.
 */
function findProgram(setting) {
  const name = setting.replace(/^~(?=[/\\])/, () => os.homedir());
  const base = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? os.homedir();
  return which(path.basename(name) === name ? name : path.resolve(base, name), { nothrow: true });
}

/** @param {string} setting */
async function reportMissing(setting) {
  const message = `Cantrip cannot find the program "${setting}". Put cantrip on the PATH, or set cantrip.path to where it is.`;
  if (await vscode.window.showErrorMessage(message, 'Open Settings')) {
    await vscode.commands.executeCommand('workbench.action.openSettings', 'cantrip.path');
  }
}

/** @param {vscode.OutputChannel} outputChannel */
async function start(outputChannel) {
  const settings = vscode.workspace.getConfiguration('cantrip');
  const setting = settings.get('path', '') || 'cantrip';
  const command = await findProgram(setting);
  if (!command) {
    void reportMissing(setting);
    return;
  }
  /** @type {string[]} */
  const paths = settings.get('paths', []);
  client = new LanguageClient(
    'cantrip',
    'Cantrip',
    { command, args: ['lsp'] },
    { documentSelector: DOCUMENTS, initializationOptions: paths.length ? { paths } : {}, outputChannel },
  );
  await client.start();
}

async function stop() {
  const stopping = client;
  client = undefined;
  if (stopping?.isRunning()) await stopping.dispose();
}

/**
 * @param {vscode.ExtensionContext} context
 * @returns {Promise<void>}
 */
async function activate(context) {
  const { workspace } = vscode;
  /** @type {vscode.OutputChannel | undefined} */
  let output;

  /** @param {() => Promise<void>} step */
  const inTurn = (step) => (turn = turn.then(step).catch((error) => output?.appendLine(String(error))));
  const restart = () => {
    // An untrusted workspace could choose the program, by a setting or by a file of the same name.
    if (!isWanted || !workspace.isTrusted) return turn;
    if (!output) context.subscriptions.push((output = vscode.window.createOutputChannel('Cantrip')));
    const channel = output;
    inTurn(stop);
    return inTurn(() => start(channel));
  };
  const want = () => {
    if (isWanted) return turn;
    isWanted = true;
    return restart();
  };

  context.subscriptions.push(
    vscode.commands.registerCommand('cantrip.restart', () => (isWanted ? restart() : want())),
    workspace.onDidOpenTextDocument((document) => isSource(document) && want()),
    workspace.onDidSaveTextDocument((document) => isSource(document) && want()),
    workspace.onDidGrantWorkspaceTrust(restart),
    workspace.onDidChangeWorkspaceFolders(restart),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('cantrip') && restart()),
  );
  if (workspace.textDocuments.some(isSource) || (await workspace.findFiles('**/*.skill', undefined, 1)).length) await want();
}

/** @returns {Promise<void>} */
function deactivate() {
  isWanted = false;
  return turn.then(stop);
}

module.exports = { activate, deactivate };
