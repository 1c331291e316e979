// Under `--watch`: reloads the page when a new one is on the disk, and shows errors over it until they are mended.
// A page that was opened from the disk may not read files, but it may run a script that lies beside it.
import { make, part, setText } from './dom.js';
import { keepAlways, savePlace } from './route.js';

/** @import { Project, Status } from './data.js' */

const PERIOD_MS = 100;

/** @param {NonNullable<Project['watch']>} watch */
export function followSources({ script, version }) {
  const badge = part('watching');
  /** The page may be written before its status is, and one reload for a version is enough. @type {number | undefined} */
  let reloadedFor = keepAlways('reloadedFor', () => reloadedFor);
  let misses = 0;

  /** @param {Status} status */
  function cantripStatus(status) {
    setText(part('error-text'), status.errors.trimEnd());
    part('errors').hidden = !status.errors;
    if (status.version === version || status.version === reloadedFor) return;
    reloadedFor = status.version;
    savePlace();
    location.reload();
  }

  function ask() {
    const element = make('script', { src: `${script}?${Date.now()}` });
    element.onload = element.onerror = (/** @type {Event | string} */ event) => {
      element.remove();
      misses = event instanceof Event && event.type === 'load' ? 0 : misses + 1;
      const hasEnded = misses > 2;
      setText(badge, hasEnded ? 'Watch ended' : 'Watching');
      badge.classList.toggle('is-live', !hasEnded);
      setTimeout(ask, hasEnded ? 20 * PERIOD_MS : PERIOD_MS);
    };
    document.head.append(element);
  }

  Object.assign(window, { cantripStatus });
  badge.hidden = false;
  ask();
}
