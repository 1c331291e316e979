// Stands in for the `vscode` module. What the tests do not look at is an object that allows anything.
const Module = require('node:module');
const { pathToFileURL } = require('node:url');

function anything() {
  return new Proxy(function () {}, {
    get: (target, key) => (key === 'then' || typeof key === 'symbol' ? undefined : (target[key] ??= anything())),
    apply: anything,
  });
}

class EventEmitter {
  event = anything();
  fire() {}
  dispose() {}
}

const uriOf = (file) => ({ scheme: 'file', fsPath: file, toString: () => pathToFileURL(file).href });
const documentOf = (file, languageId, text) => ({ uri: uriOf(file), languageId, version: 1, getText: () => text });

/** Loads the extension afresh, in an editor with this folder, settings, trust, open documents and `.skill` files. */
function load(main, { folder, settings = {}, isTrusted = true, documents = [], skills = [] }) {
  const errors = [];
  const listeners = {};
  const listen = (name) => (listener) => {
    (listeners[name] ??= []).push(listener);
    return { dispose() {} };
  };
  const vscode = anything();
  Object.assign(vscode, { version: '1.82.0', EventEmitter, env: { language: 'en', appName: 'test' } });
  Object.assign(vscode.workspace, {
    isTrusted,
    textDocuments: documents,
    workspaceFolders: [{ uri: uriOf(folder), name: 'project' }],
    findFiles: async () => skills,
    getConfiguration: () => ({ get: (key, otherwise) => settings[key] ?? otherwise }),
  });
  for (const name of ['OpenTextDocument', 'GrantWorkspaceTrust', 'ChangeConfiguration']) vscode.workspace[`onDid${name}`] = listen(name);
  vscode.commands.registerCommand = (name, listener) => listen(name)(listener);
  vscode.window.showErrorMessage = async (message) => void errors.push(message);
  vscode.window.createOutputChannel = () => ({ appendLine: console.error, append: console.error, show() {}, dispose() {} });
  vscode.window.tabGroups.all = [];
  vscode.window.activeTextEditor = null;

  const { require: original } = Module.prototype;
  Module.prototype.require = function (name) {
    return name === 'vscode' ? vscode : original.call(this, name);
  };
  delete require.cache[require.resolve(main)];
  const extension = require(main);
  Module.prototype.require = original;
  const fire = (name, value) => Promise.all(listeners[name].map((listener) => listener(value)));
  return { extension, vscode, errors, fire };
}

module.exports = { documentOf, load };
