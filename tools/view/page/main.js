// Starts the page, and shows the screen that the address names.
import { itemsByKey, project } from './catalog.js';
import { fill, iconButton, onKey, part } from './dom.js';
import { showFile, showItem } from './item.js';
import { showOverview } from './overview.js';
import { showPlayer } from './player.js';
import { addressPart, followAddress, keepAlways } from './route.js';
import { Sidebar } from './sidebar.js';
import { followSources } from './watch.js';

const list = part('sidebar');
list.hidden = keepAlways('isListHidden', () => list.hidden) ?? false;
const sidebar = new Sidebar();

const toggleList = () => (list.hidden = !list.hidden);
const showKeys = () => /** @type {HTMLDialogElement} */ (part('keys')).showModal();

/** @param {string} [query] */
function search(query) {
  list.hidden = false;
  if (query !== undefined) sidebar.search(query);
  sidebar.focus();
}

function showScreen() {
  const key = addressPart('item');
  const path = addressPart('file');
  const item = itemsByKey.get(key ?? '');
  const file = project.files.findIndex((other) => other.path === path);
  const screen = part('screen');
  const hadFocus = screen.contains(document.activeElement);
  sidebar.mark(item);
  if (item) fill(screen, [item.fight === undefined ? showItem(item) : showPlayer(item, item.fight)]);
  else fill(screen, [file >= 0 ? showFile(file) : showOverview(search, key ?? path)]);
  if (hadFocus) screen.focus();
}

part('title').textContent = part('title').title = project.title;
part('heading').before(iconButton('sidebar', 'Show or hide the list (l)', toggleList));
part('watching').after(iconButton('keys', 'Keys (?)', showKeys));
addEventListener('keydown', (event) => onKey(event, { '/': search, '?': showKeys, l: toggleList }));
if (project.watch) followSources(project.watch);
followAddress(showScreen);
