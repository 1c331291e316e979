// The player, against what `cantrip run` says of the same fights.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { at, cantrip, launch, open, press, settle, view, visit, writeProject } from './support.js';

const BOSS = 'boss: the knight against the warden';
const DUEL = 'duel: the knight against the pyromancer';
const FRAME_RATE = 30;

const browser = await launch();
const graphs = view('graphs');
after(() => browser.close());

const eventsOf = (name) => cantrip('run', 'graphs', '--only', name, '--format', 'json').trim().split('\n').map(JSON.parse);
const timeOf = async (page) => Number(new URLSearchParams(new URL(page.url()).hash.slice(1)).get('t'));
const secondsOf = async (page) => Number(await page.inputValue('.scrubber'));
const clockOf = (page) => page.inputValue('.clock');
const healthOf = async (page, unit) => parseFloat(await page.textContent(`.series[data-unit="${unit}"] .value`));

// Each lit part of a slot's picture, as the source that it starts at.
const litIn = (page, slot) =>
  page.locator(`[data-slot=${slot}] .is-active`).evaluateAll((parts) => {
    const { files } = JSON.parse(document.getElementById('project').textContent);
    return parts.map((part) => {
      const [file, line, column] = part.dataset.at.split(':').map(Number);
      return files[file].text.split('\n')[line - 1].slice(column - 1);
    });
  });

// What the events say of a unit at a time.
function reportOf(events, unit, seconds) {
  const report = { health: undefined, states: new Set(), animations: new Map() };
  for (const { type, name, id, data, ...event } of events) {
    if (event.unit !== unit || event.time > seconds + 1e-9) continue;
    if (name === 'took_damage') report.health = data.left;
    if (name === 'healed') report.health += data.amount;
    if (name === 'state_entered') report.states.add(data.state.split('.')[1]);
    if (name === 'state_exited') report.states.delete(data.state.split('.')[1]);
    if (name === 'animation' && type === 'clip_enter') report.animations.set(id, data.name);
    if (type === 'clip_exit') report.animations.delete(id);
  }
  return report;
}

async function dragAcross(page, selector, from, to) {
  const { x, y, width, height } = await page.locator(selector).boundingBox();
  await page.mouse.move(x + width * from, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width * to, y + height / 2, { steps: 3 });
  await page.mouse.up();
}

async function typeTime(page, text) {
  await page.fill('.clock', text);
  await press(page, 'Enter');
}

test('scrubbed both ways, the boss has the health, states and clips that `run` reports', () =>
  visit(browser, graphs, async (page) => {
    const events = eventsOf(BOSS);
    const length = events.at(-1).time;
    const seen = new Set();
    await open(page, BOSS);
    await page.selectOption('[aria-label=Unit]', { label: 'warden' });

    async function compare() {
      const seconds = await secondsOf(page);
      const [warden, knight] = ['warden', 'knight'].map((unit) => reportOf(events, unit, seconds));
      assert.equal(await healthOf(page, 'knight'), knight.health ?? 420, `the knight at ${seconds}`);
      assert.equal(await healthOf(page, 'warden'), warden.health ?? 1000, `the warden at ${seconds}`);
      const states = (await litIn(page, 'States')).flatMap((text) => /^(?:state )?(\w+) \{/.exec(text)?.[1] ?? []);
      assert.deepEqual(new Set(states), warden.states, `the states at ${seconds}`);
      const clips = (await litIn(page, 'Timelines')).flatMap((text) => /animation\("(\w+)"/.exec(text)?.[1] ?? []);
      assert.deepEqual(clips, [...warden.animations.values()], `the clips at ${seconds}`);
      for (const name of [...states, ...clips]) seen.add(name);
    }

    for (const share of [0.9, 0.3, 0.75, 0.45, 0.6]) {
      await dragAcross(page, share > 0.5 ? '.scrubber' : '.ruler', 0.5, share);
      assert(Math.abs((await secondsOf(page)) - share * length) < 0.02 * length);
      await compare();
    }
    // On each side of the instants at which he changes.
    for (const { time } of events.filter((event) => event.name === 'state_entered' && event.time > 2)) {
      await typeTime(page, `${time}`);
      await compare();
      await press(page, 'ArrowLeft');
      await compare();
    }
    await press(page, 'End');
    for (let seconds = length; seconds > 4; seconds -= 2) {
      await press(page, 'Shift+ArrowLeft', 'Shift+ArrowLeft');
      await compare();
    }
    for (const name of ['parley', 'duelling', 'shielded', 'cracking', 'frenzied', 'maul', 'roar']) assert(seen.has(name), name);
  }));

test('a behaviour lights the branch that it is in, and the slots stay where they are', () =>
  visit(browser, at(graphs, `scenario ${BOSS}`, { unit: 'warden' }), async (page) => {
    const casts = eventsOf(BOSS).filter((event) => event.name === 'cast_started' && event.unit === 'warden');
    const boxes = () => page.locator('.slot').evaluateAll((slots) => slots.map((slot) => JSON.stringify(slot.getBoundingClientRect())));
    const before = await boxes();
    assert.equal(before.length, 3);
    for (const { time, data } of casts.slice(0, 4)) {
      await typeTime(page, `${time + 0.1}`);
      const performed = (await litIn(page, 'Trees')).flatMap((text) => /^perform\((\w+)/.exec(text)?.[1] ?? []);
      assert.deepEqual(performed, [data.skill]);
      assert.deepEqual(await boxes(), before);
    }
    assert(casts.length >= 4);
  }));

test('a picture that is too large for its slot keeps what is lit in sight, until all of it is asked for', () =>
  visit(
    browser,
    at(graphs, `scenario ${BOSS}`, { unit: 'warden' }),
    async (page) => {
      const stage = page.locator('[data-slot=States] .stage');
      const isInSight = async (part) => {
        await settle(page);
        const [inner, outer] = [await part.boundingBox(), await stage.boundingBox()];
        return inner.y >= outer.y && inner.y + inner.height <= outer.y + outer.height;
      };
      for (const { time, data } of eventsOf(BOSS).filter(
        (event) => /parley|frenzied/.test(event.data?.state) && event.name === 'state_entered',
      )) {
        await typeTime(page, `${time}`);
        assert(await isInSight(stage.locator('text', { hasText: `state ${data.state.split('.')[1]}` })), data.state);
      }
      assert(!(await isInSight(stage.locator('svg.picture'))));
      await stage.press('0');
      assert(await isInSight(stage.locator('svg.picture')));
    },
    { reducedMotion: 'reduce' },
  ));

test('the playhead is as far along its timeline as the cast is', () =>
  visit(browser, at(graphs, `scenario ${BOSS}`, { unit: 'warden' }), async (page) => {
    const { time } = eventsOf(BOSS).find((event) => event.name === 'cast_started' && event.data.skill === 'warden_quake');
    for (const frames of [30, 3]) {
      await typeTime(page, `${time + frames / FRAME_RATE}`);
      const second = await page.locator('.playhead').evaluate((line) => {
        const { origin, scale } = line.ownerSVGElement.dataset;
        return (line.getAttribute('x1') - origin) / scale;
      });
      assert(Math.abs(second - frames / FRAME_RATE) < 1e-3, `${second}`);
    }
    await press(page, 'Home');
    assert.equal(await page.locator('.playhead').count(), 0);
  }));

test('keys and buttons step by frames, skip to events, play and pause', () =>
  visit(browser, at(graphs, `scenario ${DUEL}`), async (page) => {
    await press(page, 'ArrowLeft', 'ArrowRight', 'ArrowRight', 'ArrowRight');
    assert.equal(await clockOf(page), '0.100s');
    await press(page, '.');
    assert.equal(await clockOf(page), '0.250s');
    await press(page, 'ArrowLeft');
    assert.equal(await clockOf(page), '0.233s');
    await press(page, '.', 'ArrowRight', 'Shift+ArrowRight');
    assert.equal(await page.textContent('.frame'), 'frame 38');
    await page.click('[aria-label^="A frame back"]');
    await press(page, ',');
    assert.equal(await clockOf(page), '1.080s');
    await page.waitForURL(/t=1\.08$/);
    assert.equal(await timeOf(page), 1.08);

    await page.click('.transport .primary');
    await page.waitForFunction(() => document.querySelector('.scrubber').value > 1.2);
    await press(page, ' ');
    const paused = await clockOf(page);
    await settle(page);
    await settle(page);
    assert.equal(await clockOf(page), paused);
    await press(page, ']', ']', ']', ']', ' ');
    assert.equal(await page.inputValue('[aria-label=Speed]'), '8');
    await page.waitForSelector('.transport .icon-play');
    assert.equal(await clockOf(page), `${eventsOf(DUEL).at(-1).time.toFixed(3)}s`);

    await typeTime(page, 'soon');
    assert.match(await page.locator('.clock').evaluate((field) => field.validationMessage), /2\.5s/);
  }));

test('the log says what `run` prints, and a number in it shows why, down to the source', () =>
  visit(browser, at(graphs, `scenario ${BOSS}`), async (page) => {
    const printed = cantrip('run', 'graphs', '--only', BOSS).split('\n').slice(1);
    await page.click('.log button:text("Clips")');
    const rows = await page
      .locator('.log .event')
      .evaluateAll((all) => all.map((row) => `${row.firstChild.textContent}  ${row.lastChild.textContent}`));
    assert(rows.length > 5);
    assert.deepEqual(
      rows,
      printed.slice(0, rows.length).map((line) => line.trim()),
    );

    await typeTime(page, '3.9');
    await page.click('.event:has-text("knight takes 24") .why');
    assert.equal(await clockOf(page), '3.833s');
    assert.match(await page.textContent('.account h3'), /knight took 24 damage from warden/);
    assert.deepEqual(await page.locator('.account li:not(.is-inner) strong').allTextContents(), ['30', '24']);
    const link = page.locator('.account li:has-text("round(") a');
    const line = Number((await link.textContent()).split(':')[1]);
    await link.click();
    assert.equal(await page.textContent('.source .is-marked'), readFileSync('graphs/common.skill', 'utf8').split('\n')[line - 1]);

    await page.focus('.log .virtual');
    await press(page, 'ArrowDown', 'ArrowDown');
    assert.match(await page.textContent('.account h3'), /warden took 28/);
  }));

const small = view(
  writeProject('small', {
    'small.skill': `use std
      state wet
      state burning
      relations { wet rejects burning }
      unit imp { skills: swipe }
      buff soak { duration: 1s; max_stacks: 3; states: wet }
      buff burn { states: burning }
      skill swipe { timeline { 10f..20f hitbox(sphere(1.5)) } }
      test "wet" {
        let a = spawn(imp, team: 1)
        spawn(imp, team: 2); spawn(imp, team: 2)
        apply(a, soak); apply(a, soak); apply(a, burn)
        cast(a, swipe)
        wait 2s
        expect a.hp == 7
      }
      test "nothing" { }\n`,
  }),
);

// How many of the arena's pixels have one of the style sheet's colours.
const pixelsOf = (page, name) =>
  page.locator('.arena canvas').evaluate((canvas, variable) => {
    const colour = parseInt(getComputedStyle(canvas).getPropertyValue(variable).slice(1), 16);
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    let count = 0;
    for (let at = 0; at < data.length; at += 4) count += ((data[at] << 16) | (data[at + 1] << 8) | data[at + 2]) === colour;
    return count;
  }, `--${name}`);

test('a failed test says why, and so does a refusal', () =>
  visit(browser, at(small, 'test wet'), async (page) => {
    assert.match(await page.textContent('.failure'), /expected a\.hp == 7/);
    await page.click('.why:has-text("shrugs off")');
    assert.match(await page.textContent('.account'), /wet rejects burning/);
  }));

for (const colorScheme of ['light', 'dark'])
  test(`a hitbox and a buff are there for just their frames, in ${colorScheme}`, () =>
    visit(
      browser,
      at(small, 'test wet'),
      async (page) => {
        for (const [frame, isOpen, stacks] of [
          [9, false, '×2'],
          [10, true, '×2'],
          [19, true, '×2'],
          [20, false, '×2'],
          [30, false, ''],
        ]) {
          await typeTime(page, `${frame}f`);
          await settle(page);
          assert.equal((await pixelsOf(page, 'hitbox')) > 0, isOpen, `frame ${frame}`);
          assert.equal(await page.textContent('.series.is-buff .value'), stacks);
        }
      },
      { colorScheme },
    ));

test('each of the units on one spot can be chosen in the arena', () =>
  visit(browser, at(small, 'test wet'), async (page) => {
    const chosen = new Set();
    await settle(page);
    for (let click = 0; click < 3; click++) {
      await page.click('.arena canvas');
      chosen.add(await page.getAttribute('.series.is-chosen[data-unit]', 'data-unit'));
    }
    assert.equal(chosen.size, 3);
  }));

test('a test with no unit and no time can be played', () =>
  visit(browser, at(small, 'test nothing', { t: '9', unit: 'nobody' }), async (page) => {
    await press(page, ' ', 'ArrowRight', '.', 'End');
    await settle(page);
    assert.equal(await clockOf(page), '0.000s');
  }));
