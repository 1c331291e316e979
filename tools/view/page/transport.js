// The player's controls, and its keys.
import { project } from './catalog.js';
import { closest, fill, icon, iconButton, make, menu, onKey, setText } from './dom.js';
import { SPEEDS } from './playback.js';
import { thisVisit } from './route.js';

/** @import { Playback } from './playback.js' */

/**
 * Reads `2.5`, `2.5s`, `300ms` or `75f`.
 * @param {string} text
 */
function parseTime(text) {
  const [, number, unit] = /^\s*(\d+\.?\d*|\.\d+)\s*(s|ms|f)?\s*$/.exec(text) ?? [];
  return Number(number) / (unit === 'ms' ? 1000 : unit === 'f' ? project.frameRate : 1);
}

/** @param {Playback} playback */
function followKeys(playback) {
  /** @param {number} way */
  const changeSpeed = (way) => playback.setSpeed(SPEEDS[SPEEDS.indexOf(playback.speed) + way] ?? playback.speed);

  /** @param {KeyboardEvent} event */
  function act(event) {
    const frames = event.shiftKey ? project.frameRate : 1;
    onKey(event, {
      // A button that the keyboard has come to keeps Space for itself. One that was clicked does not take the focus.
      ' ': closest(event, 'button, summary, [type=checkbox]') ? undefined : () => playback.toggle(),
      ArrowLeft: () => playback.step(-frames),
      ArrowRight: () => playback.step(frames),
      Home: () => playback.seek(0),
      End: () => playback.seek(Infinity),
      ',': () => playback.skip(-1),
      '.': () => playback.skip(1),
      '[': () => changeSpeed(-1),
      ']': () => changeSpeed(1),
    });
  }

  addEventListener('keydown', act, { signal: thisVisit() });
}

/** @param {Playback} playback */
export function transportOf(playback) {
  const { recording } = playback;
  const toggle = iconButton('play', 'Play (Space)', () => playback.toggle());
  toggle.classList.add('primary');
  const scrubber = make('input', { class: 'scrubber', type: 'range', min: 0, max: recording.seconds, step: 'any', 'aria-label': 'Time' });
  scrubber.addEventListener('input', () => playback.seek(scrubber.valueAsNumber));
  const clock = make('input', { class: 'clock', type: 'text', 'aria-label': 'Go to a time', title: 'Type a time, such as 2.5s or 75f' });
  const frame = make('span', 'frame');
  const speed = menu(
    'Speed',
    SPEEDS.map((factor) => [factor, `${factor}×`]),
    (factor) => playback.setSpeed(Number(factor)),
  );

  const showTime = () => (clock.value = `${recording.timeOf(playback.moment).toFixed(3)}s`);
  clock.addEventListener('focus', () => clock.select());
  clock.addEventListener('blur', showTime);
  clock.addEventListener('input', () => clock.setCustomValidity(''));
  clock.addEventListener('keydown', (event) =>
    onKey(event, {
      Enter() {
        const seconds = parseTime(clock.value);
        clock.setCustomValidity(Number.isNaN(seconds) ? 'Write a time such as 2.5s, 300ms or 75f.' : '');
        if (!clock.reportValidity()) return;
        playback.seek(seconds);
        scrubber.focus();
      },
      Escape: () => scrubber.focus(),
    }),
  );

  let wasPlaying = false;
  playback.follow(() => {
    const seconds = recording.timeOf(playback.moment);
    if (wasPlaying !== playback.isPlaying) {
      wasPlaying = playback.isPlaying;
      fill(toggle, [icon(wasPlaying ? 'pause' : 'play')]);
      toggle.title = toggle.ariaLabel = `${wasPlaying ? 'Pause' : 'Play'} (Space)`;
    }
    scrubber.value = `${seconds}`;
    scrubber.style.setProperty('--played', `${seconds / (recording.seconds || 1)}`);
    if (document.activeElement !== clock) showTime();
    setText(frame, `frame ${playback.frame}`);
    if (speed.value !== `${playback.speed}`) speed.value = `${playback.speed}`;
  });
  followKeys(playback);

  return make(
    'div',
    { class: 'transport', role: 'group', 'aria-label': 'Player' },
    iconButton('start', 'To the start (Home)', () => playback.seek(0)),
    iconButton('back', 'A frame back (←)', () => playback.step(-1)),
    toggle,
    iconButton('forward', 'A frame on (→)', () => playback.step(1)),
    iconButton('end', 'To the end (End)', () => playback.seek(Infinity)),
    speed,
    scrubber,
    clock,
    make('span', 'aside', `of ${recording.seconds.toFixed(3)}s`),
    frame,
  );
}
