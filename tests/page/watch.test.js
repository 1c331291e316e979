// An open page under `--watch`.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { CANTRIP, at, launch, open, press, settle, visit, work, writeProject } from './support.js';

const browser = await launch();
after(() => browser.close());

const sourceWith = (power, before = '') => `use std
${before}
${Array.from({ length: 80 }, (_, index) => `tag jab_${index}`).join('\n')}
unit imp { skills: jab }
skill jab { target: enemy; timeline { 0f..20f animation("jab"); 10f damage(target, ${power}) } }
scenario "jabs" {
  let a = spawn(imp, team: 1)
  let b = spawn(imp, team: 2, at: vec(0, 0, 2))
  cast(a, jab, b)
  cast(b, jab, a)
  wait 200s
}
`;

async function watch(name, item, act) {
  const folder = writeProject(name, { 'imp.skill': sourceWith(10) });
  const path = join(work, `${name} #1.html`);
  const address = pathToFileURL(path).href;
  const watcher = spawn(CANTRIP, ['view', folder, '-o', path, '--watch'], { stdio: ['ignore', 'pipe', 'ignore'] });
  const ended = once(watcher, 'exit');
  const save = (text) => writeFileSync(join(folder, 'imp.skill'), text);
  try {
    await Promise.race([once(watcher.stdout, 'data'), ended]);
    await visit(browser, at(address, item), (page) => act(page, save), { mayAsk: (url) => url.startsWith(`${address}.status.js`) });
  } finally {
    watcher.kill();
    await ended;
  }
}

async function reloadBy(page, act) {
  const loaded = page.waitForEvent('load');
  act();
  await loaded;
  await settle(page);
}

test('a save refreshes the page, which keeps its place', () =>
  watch('place', 'scenario jabs', async (page, save) => {
    const place = () =>
      page.evaluate(() => ({
        name: document.querySelector('h1').textContent,
        fields: ['#search', '.clock', '[aria-label=Speed]'].map((selector) => document.querySelector(selector).value),
        unit: document.querySelector('.series.is-chosen').dataset.unit,
        scroll: document.querySelector('#entries').scrollTop,
        zoom: document.querySelector('.holder').style.transform,
      }));
    await page.fill('#search', 'jab');
    await page.locator('#entries').evaluate((list) => list.scrollTo(0, 700));
    await page.click('.series:nth-child(2) button');
    await page.focus('.slot .stage');
    await press(page, '+', 'd', '[', 'Shift+ArrowRight');
    const before = await place();
    assert.deepEqual([before.fields, before.unit, before.scroll], [['jab', '1.000s', '0.5'], 'imp#2', 700]);
    assert.equal(await page.textContent('.series .value'), '90 / 100');

    await reloadBy(page, () => save(sourceWith(25, 'unit newcomer { }')));
    assert.equal(await page.textContent('.series .value'), '75 / 100');
    assert.deepEqual(await place(), before);

    await press(page, ' ');
    await page.waitForFunction(() => document.querySelector('.scrubber').value > 1.1);
    await reloadBy(page, () => save(sourceWith(40)));
    assert.equal(await page.textContent('.series .value'), '60 / 100');
    assert(await page.isVisible('.transport .icon-pause'));
    assert(Number(await page.inputValue('.scrubber')) > 1.1);
  }));

test('an error shows over the last good picture, until it is mended', () =>
  watch('errors', 'skill jab', async (page, save) => {
    save(sourceWith('"<b>" + powr'));
    await page.waitForSelector('#errors');
    assert.match(await page.textContent('#error-text'), /imp\.skill:84:\d+: error: .*powr[^]*"<b>"/);
    assert(await page.isVisible('svg.picture'));
    await page.click('#errors summary');
    await open(page, 'imp');
    await page.goBack();
    assert.match(await page.textContent('.source'), /damage\(target, 10\)/);
    await reloadBy(page, () => save(sourceWith(11)));
    assert.match(await page.textContent('.source'), /damage\(target, 11\)/);
    assert(!(await page.isVisible('#errors')));
  }));
