// The list, the pictures, the source, the matrix and the talents.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { CANTRIP, at, launch, open, press, settle, view, visit, work, writeProject } from './support.js';

const browser = await launch();
const graphs = view('graphs');
after(() => browser.close());

const projectOf = (page) => page.evaluate(() => JSON.parse(document.getElementById('project').textContent));
const pictureBox = (page) => page.locator('svg.picture').boundingBox();

// Goes to each item in turn, and to each of its tabs. Gives the heading and the source of each.
const tour = (page) =>
  page.evaluate(() => {
    const screens = [];
    const link = document.body.appendChild(document.createElement('a'));
    for (const { word, name } of JSON.parse(document.getElementById('project').textContent).items) {
      link.setAttribute('href', `#${new URLSearchParams({ item: `${word} ${name}` })}`);
      link.click();
      for (const tab of document.querySelectorAll('[role=tab]')) tab.click();
      const source = [...document.querySelectorAll('.source .line')].map((line) => line.textContent);
      screens.push({ name: document.querySelector('h1').textContent, source });
    }
    return screens;
  });

async function holdTourToTheProject(page) {
  const { items, files } = await projectOf(page);
  const screens = await tour(page);
  assert(items.length);
  items.forEach(({ name, place, lastLine }, index) => {
    const [file, line] = place.split(':').map(Number);
    assert.deepEqual(screens[index], { name, source: files[file].text.split(/\r?\n/).slice(line - 1, lastLine) });
  });
}

test('every item of the examples opens, with its own lines as they are written', () => {
  return visit(browser, graphs, holdTourToTheProject);
});

test('search finds names and docs, links lead on, and back returns', () =>
  visit(browser, graphs, async (page) => {
    await press(page, '/');
    await page.keyboard.type('soaks UP damage');
    assert.deepEqual(await page.locator('.entry').allTextContents(), ['barrier']);
    await press(page, 'Enter');
    assert.equal(await page.textContent('.docs'), 'Soaks up damage until it is spent.');
    await page.click('.use:has-text("flame_ward")');
    assert.equal(await page.textContent('h1'), 'flame_ward');
    assert.match(await page.textContent('.source .is-marked'), /barrier\(/);
    await page.goBack();
    assert.equal(await page.textContent('h1'), 'barrier');
    await page.goForward();
    await page.click('.source a:text("barrier")');
    assert.equal(await page.textContent('h1'), 'barrier');
    await open(page, 'stun');
    assert.equal(await page.textContent('h1'), 'stun');
    await page.fill('#search', 'no such thing');
    assert(await page.isVisible('#no-match'));
    await page.goto(at(graphs, 'skill gone'));
    assert.match(await page.textContent('.notice'), /has no skill gone/);
  }));

test('a click on a node, a clip or a state marks its line', async () => {
  for (const [item, label, path, line] of [
    ['skill sword_combo', 'backhand', 'knight', 'swing("backhand", 1.25)'],
    ['skill shield_bash', 'uninterruptible', 'knight', '0f..6f uninterruptible()'],
    ['machine warden_phases', 'state appeased', 'boss', 'state appeased'],
    ['graph vault_door', 'grind', 'boss', 'node grind'],
  ])
    await visit(browser, at(graphs, item), async (page) => {
      await page.locator('svg.picture [data-at] text', { hasText: label }).first().click();
      const lines = readFileSync(`graphs/${path}.skill`, 'utf8').split('\n');
      const number = lines.findIndex((text) => text.includes(line)) + 1;
      assert.equal(await page.getAttribute('.source .is-marked', 'data-line'), `${number}`);
      assert.equal(await page.locator('.is-selected').count(), 1);
      await press(page, 'n', 'p');
      assert.equal(await page.getAttribute('.source .is-marked', 'data-line'), `${number}`);
    });
});

test('a picture pans, zooms about the pointer and fits, and back finds it as it was left', () =>
  visit(browser, at(graphs, 'machine warden_phases'), async (page) => {
    await settle(page);
    const fitted = await pictureBox(page);
    const [x, y] = [Math.round(fitted.x + fitted.width / 4), Math.round(fitted.y + fitted.height / 2)];
    await page.mouse.move(x, y);
    await page.mouse.wheel(0, -100);
    await settle(page);
    const zoomed = await pictureBox(page);
    assert(zoomed.width > fitted.width && Math.abs(zoomed.x + zoomed.width / 4 - x) < 1);
    await page.mouse.down();
    await page.mouse.move(x + 50, y + 20, { steps: 2 });
    await page.mouse.up();
    await press(page, 'ArrowLeft');
    const panned = await pictureBox(page);
    assert.deepEqual([panned.x - zoomed.x, panned.y - zoomed.y].map(Math.round), [110, 20]);
    assert.equal(await page.locator('.is-selected').count(), 0);
    await open(page, 'stun');
    await page.goBack();
    await settle(page);
    assert.deepEqual(await pictureBox(page), panned);
    await page.click('[aria-label^=Fit]');
    assert.deepEqual(await pictureBox(page), fitted);
  }));

test('two fingers zoom a picture', () =>
  visit(
    browser,
    at(graphs, 'machine warden_phases'),
    async (page) => {
      await settle(page);
      const { x, y, width } = await pictureBox(page);
      const screen = await page.context().newCDPSession(page);
      for (const [type, apart] of [
        ['touchStart', 80],
        ['touchMove', 120],
        ['touchMove', 160],
      ])
        await screen.send('Input.dispatchTouchEvent', {
          type,
          touchPoints: [0, 1].map((id) => ({ id, x: x + 20 + id * apart, y: y + 90 })),
        });
      await settle(page);
      assert(Math.abs((await pictureBox(page)).width / width - 2) < 0.01);
    },
    { hasTouch: true },
  ));

test('a cell of the matrix names its rule and its buffs', () =>
  visit(browser, graphs, async (page) => {
    await open(page, 'relations');
    await page.click('[data-present=unstoppable][data-arriving=stunned]');
    assert.equal(await page.textContent('.rule code'), 'unstoppable rejects control');
    assert.match(await page.textContent('.source .is-marked'), /unstoppable rejects control/);
    await page.click('.chip:text-is("stun")');
    assert.equal(await page.textContent('h1'), 'stun');
    await page.goBack();
    await page.click('[data-present=burning][data-arriving=wet]');
    assert.equal(await page.textContent('.rule code'), 'wet clears burning');
    assert.match(await page.textContent('.inspector'), /When wet arrives, the buffs that bring burning end.*burn.*soaked/);
  }));

test('points are taken and refunded, are shared between trees, and a refusal says why', () =>
  visit(browser, at(graphs, 'talents blade_lore'), async (page) => {
    const talent = (name) => page.locator(`[data-talent=${name}]`);
    const looks = async (name) => /is-(taken|available|locked)/.exec(await talent(name).getAttribute('class'))[1];
    await talent('way_of_steel').click();
    assert.equal(await looks('way_of_steel'), 'locked');
    assert.match(await page.textContent('.refusal'), /needs 3 points in lower tiers, which have 0/);
    await talent('honed_runes').click({ clickCount: 3 });
    assert.equal(await talent('honed_runes').locator('.rank').textContent(), '3/3');
    assert.equal(await looks('way_of_steel'), 'available');
    await talent('way_of_steel').click();
    assert.equal(await looks('way_of_steel'), 'taken');
    await talent('way_of_glass').click();
    assert.match(await page.textContent('.refusal'), /cannot be held with way_of_steel/);
    await talent('honed_runes').click({ button: 'right' });
    assert.match(await page.textContent('.refusal'), /way_of_steel could not stay/);
    await open(page, 'ley_root');
    await page.click('button:text("Take")');
    assert.equal(await page.textContent('.points'), '5 of 12 blade_points spent');
    await page.focus('.stage');
    await press(page, 'Backspace');
    assert.equal(await looks('ley_root'), 'available');
    await page.goBack();
    await page.click('button:text("Reset")');
    assert.equal(await page.textContent('.points'), '0 of 12 blade_points spent');
  }));

const HOSTILE = `</script><!--<script>window.broken=1</script><img src=x onerror='window.broken=1'> "&amp; #%?`;

test('markup in names, docs, text and paths stays text', () => {
  const quoted = JSON.stringify(HOSTILE);
  const folder = writeProject(`<b>'&"`, {
    [`<i a="'>&.skill`]: `use std
      /// ${HOSTILE}
      skill 火球 { timeline { track ${quoted} { 0f..9f animation(${quoted}) } } }
      unit 法师 { skills: 火球 }
      test ${quoted} {
        cast(spawn(法师), 火球)
        log(${quoted})
        wait 1s
        expect ${quoted} == ""
      }\n`.replaceAll('\n', '\r\n'),
  });
  return visit(browser, view(folder), async (page) => {
    const isUnharmed = () => page.evaluate(() => !window.broken && !document.querySelector('img, b, i'));
    assert.equal(await page.textContent('#title'), `<b>'&"`);
    assert(await isUnharmed());
    await page.click('.entry:has-text("onerror")');
    assert.equal(await page.textContent('h1'), HOSTILE);
    assert((await page.textContent('.log')).includes('<!--<script>window.broken=1</script>'));
    assert((await page.textContent('.failure')).includes('<img src=x'));
    assert(await isUnharmed());
    await page.reload();
    assert.equal(await page.textContent('h1'), HOSTILE);
    await open(page, '火');
    assert.equal(await page.textContent('.docs'), HOSTILE);
    assert((await page.textContent('svg.picture')).includes('</script>'));
    assert(await isUnharmed());
    await holdTourToTheProject(page);
  });
});

test('with no Graphviz, a picture says what to install, and the rest works', () => {
  const path = join(work, 'bare.html');
  execFileSync(CANTRIP, ['view', 'graphs', '-o', path], { env: { PATH: work }, stdio: 'pipe' });
  return visit(browser, at(pathToFileURL(path).href, 'machine warden_phases'), async (page) => {
    assert.match(await page.textContent('.stage'), /install graphviz/);
    await open(page, 'blade_lore');
    await open(page, 'boss:');
    await press(page, 'End');
    assert.match(await page.textContent('[data-slot=States]'), /install graphviz/);
    assert(await page.isVisible('[data-slot=Timelines] svg.picture'));
  });
});

test('a long list has elements only for what is in sight, and its end can be reached', () => {
  const text = Array.from({ length: 3000 }, (_, index) => `const c${index} = ${index}\n`).join('');
  return visit(browser, view(writeProject('long', { 'long.skill': text })), async (page) => {
    assert((await page.locator('.entry').count()) < 50);
    await page.hover('#entries');
    await page.mouse.wheel(0, 1e6);
    await page.click('.entry:has-text("c2999")');
    assert.equal(await page.textContent('.source'), 'const c2999 = 2999');
    assert((await page.locator('.entry').count()) < 50);
  });
});
