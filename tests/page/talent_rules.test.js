// The page works talents out for itself. These hold it to the VM, on trees and on choices that are drawn from seeds.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Build } from '../../tools/view/page/talent_rules.js';
import { cantrip, view, work } from './support.js';

const STEPS = 300;

function dice(seed) {
  let state = Math.imul(seed, 0x9e3779b1) >>> 0;
  return (sides) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * sides);
  };
}

// Two trees that share points, a web of links, and a tree with no limit. A talent needs only earlier ones, and nothing
// needs one that excludes another, so that each can be taken somehow.
function inventProject(roll) {
  const needable = [];
  const need = () => {
    const [name, ranks] = needable[roll(needable.length)];
    return roll(2) ? name : `${name}(${1 + roll(ranks)})`;
  };
  const tiered = (tree, heading) => {
    const lines = Array.from({ length: 9 }, (_, index) => {
      const [name, tier, ranks] = [`${tree}_${index}`, Math.floor(index / 3), index < 3 ? 2 + roll(2) : 1 + roll(3)];
      const properties = [`tier: ${tier}`, `ranks: ${ranks}`, `cost: ${index < 3 ? 1 + roll(2) : roll(3)}`];
      if (index >= 3 && roll(2)) properties.push(`requires: ${need()}`);
      if (index >= 3 && !roll(3)) properties.push(`requires_any: ${need()}, ${need()}`);
      if (index === 8) properties.push(`excludes: ${tree}_7`);
      if (index < 7) needable.push([name, ranks]);
      return `talent ${name} { ${properties.join('; ')} }`;
    });
    return `talents ${tree} {\n${heading}\npoints_per_tier: ${roll(3)}\n${lines.join('\n')}\n}`;
  };
  const web = Array.from({ length: 10 }, (_, index) => {
    const links = new Set(index ? [roll(index), roll(index)].map((other) => `web_${other}`) : []);
    const kind = index === 0 || index === 9 ? 'start: true' : index === 5 ? 'root: true' : `cost: ${roll(2)}`;
    return `talent web_${index} { ${kind}; ranks: ${1 + roll(2)}${links.size ? `; links: ${[...links].join(', ')}` : ''} }`;
  });
  return `use std
    attribute shared = 0
    attribute own = 0
    ${tiered('steel', 'points: shared')}
    ${tiered('glass', 'points: shared')}
    ${tiered('free', '')}
    talents web {\npoints: own\n${web.join('\n')}\n}
    unit first { shared: ${8 + roll(20)}; own: ${3 + roll(6)}; talents: steel, glass, free, web_0 }
    unit second { shared: ${4 + roll(9)}; own: 20; talents: steel_0, web_9 }\n`;
}

const projectOf = (...paths) => JSON.parse(/id="project">(.*?)<\/script>/s.exec(readFileSync(new URL(view(...paths)), 'utf8'))[1]);

// Writes what the page's rules answer as a test, for the VM to pass.
function holdToTheVm(name, roll, answers, ...paths) {
  const project = projectOf(...paths);
  const nameOf = (row) => project.items[row.item].name;
  const tests = project.learners.map((learner) => {
    const build = new Build(project, learner);
    const lines = [`let hero = spawn(${nameOf(learner)})`];
    for (let step = 0; step < STEPS; step++) {
      const tree = roll(project.talentTrees.length);
      const isRefund = !roll(3);
      const held = [...build.ranks.keys()];
      const talent = isRefund && held.length && roll(5) ? held[roll(held.length)] : roll(project.talents.length);
      const { answer, other } = isRefund ? build.refund(talent) : build.take(talent);
      assert.equal(other !== undefined, ['excluded', 'needs_talent', 'still_needed'].includes(answer));
      answers.add(answer);
      lines.push(`expect ${isRefund ? 'refund' : 'take'}_talent(hero, ${project.talents[talent].name}) == ${answer}`);
      if (roll(60)) continue;
      build.reset(tree);
      lines.push(`reset_talents(hero, ${nameOf(project.talentTrees[tree])})`);
      project.talents.forEach((row, index) => lines.push(`expect rank(hero, ${row.name}) == ${build.rank(index)}`));
    }
    return `test "as the page has it: ${nameOf(learner)}" {\n${lines.join('\n')}\n}\n`;
  });
  const path = join(work, `${name}-choices.skill`);
  writeFileSync(path, `use std\n${tests.join('')}`);
  assert(tests.length);
  assert.match(cantrip('test', ...paths, path, '--only', 'as the page has it'), new RegExp(`^${tests.length} passed, 0 failed`, 'm'));
}

test('the examples answer as the VM does', () => holdToTheVm('examples', dice(1), new Set(), 'graphs'));

test('invented trees answer as the VM does, and give every answer', () => {
  const answers = new Set();
  for (let seed = 1; seed <= 20; seed++) {
    const roll = dice(seed);
    const path = join(work, `trees-${seed}.skill`);
    writeFileSync(path, inventProject(roll));
    holdToTheVm(`trees-${seed}`, roll, answers, path);
  }
  const all = 'at_maximum excluded needs_talent no_points not_linked not_taken ok only_given still_needed tier_locked unknown_talent';
  assert.equal([...answers].sort().join(' '), all);
});
