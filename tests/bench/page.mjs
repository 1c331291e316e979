// Usage: make page-bench, or BUILD=build node tests/bench/page.mjs
// Times the page of the roster, of a project of 1,000 skills, and of a five-minute fight of 50 units that never stop moving.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { CANTRIP, at, launch, view, visit, work, writeProject } from '../page/support.js';

const spell = (number) => `
/// One of many.
skill spell_${number} {
  target: enemy; range: 15; cooldown: 4s
  timeline {
    track body { 0f..12f animation("throw_${number}") }
    track combat {
      9f..12f hitbox(sphere(2)) { on hit(foe) { damage(foe, ${number}) } }
      20f apply(target, burn_${number})
    }
  }
}
buff burn_${number} { duration: 3s; every 1s { damage(owner, 8 * stacks) } }
`;

const BRAWL = `use std
unit brawler {
  max_hp: 500
  speed: 3
  skills: sweep, bolt
  parts: tactics
  every 2s { heal(owner, 20) }
  on taking_damage { refuse when owner.hp < 60 }
}
buff singed { duration: 3s; max_stacks: 3; every 1s { damage(owner, 2 * stacks) } }
projectile spark { speed: 12; radius: 0.2; range: 14; on hit(foe) { apply(foe, singed) } }
skill bolt { target: direction; cooldown: 4s; timeline { 0f..12f animation("throw"); 8f { launch(spark) } } }
skill sweep {
  timeline {
    0f..15f animation("sweep")
    5f..9f hitbox(sector(radius: 2.5, angle: 120)) { on hit(foe) { damage(foe, 25) } }
  }
}
fn somewhere() -> vec = vec(40 * random() - 20, 0, 40 * random() - 20)
action roam {
  walk(owner, somewhere() - owner.position)
  wait 1s
}
behavior tactics {
  selector {
    cooldown(2s) { perform(sweep) } when enemies_within(2.5).count > 0
    cooldown(5s) { perform(bolt, enemies_within(12)[0]) } when enemies_within(12).count > 0
    roam()
  }
}
scenario "brawl" {
  for i in 0..50 { spawn(brawler, team: 1 + mod(i, 2), at: somewhere()) }
  wait 300s
}
`;

const say = (what, figure) => console.log(`  ${what.padEnd(44)}${figure}`);

async function timed(what, act) {
  const start = performance.now();
  const result = await act();
  say(what, `${Math.round(performance.now() - start)} ms`);
  return result;
}

// Gives each value to a field, and counts the script and the layout that follow.
async function timeInputs(page, what, selector, values) {
  const times = await page.locator(selector).evaluate(async (field, all) => {
    const taken = [];
    for (const value of all) {
      await new Promise(requestAnimationFrame);
      const start = performance.now();
      field.value = value;
      field.dispatchEvent(new Event('input'));
      document.body.getBoundingClientRect();
      taken.push(performance.now() - start);
    }
    return taken.sort((a, b) => a - b);
  }, values);
  say(what, `${times[times.length >> 1].toFixed(1)} ms at the median, ${times.at(-1).toFixed(1)} ms at worst`);
}

async function timeSaves(browser, folder, item) {
  const path = join(work, 'watched.html');
  const watcher = spawn(CANTRIP, ['view', folder, '-o', path, '--watch'], { stdio: ['ignore', 'pipe', 'ignore'] });
  await once(watcher.stdout, 'data');
  const times = [];
  const save = async (page) => {
    for (let round = 0; round < 7; round++) {
      await page.waitForTimeout(500 + 13 * round);
      const loaded = page.waitForEvent('load');
      const start = performance.now();
      writeFileSync(join(folder, 'saved.skill'), `const SAVED = ${round}\n`);
      await loaded;
      await page.waitForSelector('.stage');
      times.push(performance.now() - start);
    }
  };
  await visit(browser, at(pathToFileURL(path).href, item), save, { mayAsk: () => true });
  watcher.kill();
  times.sort((a, b) => a - b);
  say('--watch, from a save to the new picture', `${Math.round(times[3])} ms at the median, ${Math.round(times[6])} ms at worst`);
}

async function measure(browser, title, folder, item, act) {
  console.log(title);
  const address = await timed('cantrip view', () => view(folder));
  say('size of the page', `${(statSync(new URL(address)).size / 1e6).toFixed(1)} MB`);
  await visit(browser, address, async (page) => {
    say('load', `${Math.round(await page.evaluate(() => performance.getEntriesByType('navigation')[0].loadEventEnd))} ms`);
    await timed(`open ${item}`, async () => {
      await page.goto(at(address, item));
      await page.waitForSelector('.stage');
    });
    await act(page);
  });
  await timeSaves(browser, folder, item);
}

const browser = await launch();
cpSync('graphs', join(work, 'roster'), { recursive: true });
await measure(browser, 'The roster', join(work, 'roster'), 'skill firebolt', async () => {});
const files = Array.from({ length: 50 }, (_, file) => [
  `skills_${file}.skill`,
  `use std\n${Array.from({ length: 20 }, (_, index) => spell(file * 20 + index)).join('')}`,
]);
await measure(browser, '1,000 skills', writeProject('skills', Object.fromEntries(files)), 'skill spell_777', (page) =>
  timeInputs(
    page,
    'search, for each key',
    '#search',
    [...'spell 777'].map((_, end, all) => all.slice(0, end + 1).join('')),
  ),
);
await measure(browser, '50 units for five minutes', writeProject('brawl', { 'brawl.skill': BRAWL }), 'scenario brawl', async (page) => {
  const times = Array.from({ length: 100 }, (_, index) => (index * 113) % 300);
  await timeInputs(page, 'seek', '.scrubber', times);
  await timed('choose another unit', () => page.selectOption('[aria-label=Unit]', '7'));
  await page.click('.transport .primary');
  const frames = await page.evaluate(async () => {
    let count = 0;
    for (const start = performance.now(); performance.now() - start < 3000; count++) await new Promise(requestAnimationFrame);
    return count;
  });
  say('playing, with no graphics card', `${Math.round(frames / 3)} frames a second`);
});
await browser.close();
