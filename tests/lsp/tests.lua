-- The language server, as Neovim sees it. tests/commands/lsp.sh runs each of these in a folder of its own.
local client = dofile(vim.env.ROOT .. '/tests/lsp/client.lua')
local same, has, ask = client.same, client.has, client.ask
local tests = {}

local COMMON = [[
use std
tag fire
state slowed
enum mood { calm, angry }
/// How hard it is to *hurt*, as <b>`a_b`</b>.
attribute armor = 0
/// How long a chill lasts.
const CHILL_TIME = 1.5s
/// Halves speed.
buff chill(power: num = 1) { duration: CHILL_TIME; states: slowed; var ticks = power }
event shattered(victim: unit, shards: num) { log: "{victim} breaks into {shards}" }
action taunt(loudness: num) { wait loudness * 1s }
unit wolf { armor: 5 }
]]

local BOLT = [[
/// A bolt of frost.
skill bolt {
  target: enemy
  cooldown: 2s
  param power = 40
  timeline {
    frame_rate: 60
    9f { damage(target, power); apply(target, chill(power: 2)) }
  }
  taunt(1)
  emit shattered(target, shards: 3)
}
]]

local HOWL = [[
<?xml version="1.0"?>
<cantrip>
  <skill name="howl" target="enemy">
    <!-- <taunt> -->
    <taunt loudness="2"></taunt>
    <apply target="target" buff="chill"/>
  </skill>
</cantrip>
]]

local function project()
  client.write('common.skill', COMMON)
  client.write('技能 #1/bolt.skill', BOLT)
  client.write('howl.xml', HOWL)
  client.write('pom.xml', '<project><not-ours/></project>')
  return client.open('技能 #1/bolt.skill')
end

function tests.errors_follow_typing_across_files()
  project()
  client.open('common.skill')
  client.type((COMMON:gsub('buff chill', 'buff chilly')))
  client.expect_diagnostics('技能 #1/bolt.skill', { '8:chill:`chill` is not declared as a buff' })
  client.expect_diagnostics('howl.xml', { '6:chill:there is nothing named `chill`' })
  client.go('chill‸y')
  vim.cmd('normal! x')
  client.expect_diagnostics('技能 #1/bolt.skill', {})
  client.expect_diagnostics('howl.xml', {})
  client.expect_diagnostics('pom.xml', {})
end

function tests.closing_a_file_unsaved_brings_back_the_disk()
  project()
  local common = client.open('common.skill')
  client.type((COMMON:gsub('action taunt', 'action jeer')))
  client.expect_diagnostics('技能 #1/bolt.skill', { '10:taunt:`taunt` is not declared as something to call' })
  vim.cmd('bdelete! ' .. common)
  client.expect_diagnostics('技能 #1/bolt.skill', {})
end

function tests.broken_code_shows_its_error_and_others_but_no_echo()
  project()
  client.open('new.skill')
  client.type('skill half {\n  damage(caster, \n}\n\nunit mage { skills: half, bolt }\nunit rat { skills: bite }')
  client.expect_diagnostics('new.skill', { '3:}:expected a value, but found `}`', '6:bite:`bite` is not declared as a skill' })
  client.go('bo‸lt')
  same(client.places(ask('textDocument/definition')), { 'bolt.skill:2:6' })
  client.type('skill slow { wait 3sec }\nunit rat { skills: bite }')
  client.go('3‸sec')
  has(ask('textDocument/hover').contents.value, '90f = 3s')
end

function tests.xml_gets_diagnostics()
  project()
  client.open('howl.xml')
  client.type((HOWL:gsub('loudness="2"', 'loudness="2 + 嚎"')))
  client.expect_diagnostics('howl.xml', { '5:嚎:there is nothing named `嚎`' })
  client.type(HOWL)
  client.expect_diagnostics('howl.xml', {})
end

function tests.tables_and_new_files_are_seen_on_the_disk()
  client.write('a.skill', 'use std\nunits from "units.csv"\nbuff b { states: dazed }\n')
  client.write('units.csv', 'name,max_hp\r\nrat,5\r\n')
  client.open('a.skill')
  client.expect_diagnostics('a.skill', { '3:dazed:`dazed` is not declared as a state' })
  client.write('more/states.skill', 'state dazed\n')
  client.write('units.csv', 'name,max_hp\r\nrat,lots\r\n')
  client.expect_diagnostics('units.csv', { '2:lots:there is nothing named `lots` (row 2, column B `max_hp`)' })
  client.expect_diagnostics('a.skill', {})
  client.open('units.csv')
  client.type('name,max_hp\nrat,6')
  client.expect_diagnostics('units.csv', {})
end

function tests.paths_choose_the_build()
  client.write('game/a.skill', 'tag fire\ntag ice\n')
  client.write('other/a.skill', 'tag fire\nskill s { tags: ice }\n')
  client.open('game/a.skill')
  client.open('other/a.skill')
  client.expect_diagnostics('other/a.skill', { '2:ice:`ice` is not declared as a tag' })
end

function tests.columns_are_utf16_units()
  client.write('a.skill', 'use std\r\nbuff 冰冻 { }\r\n')
  client.open('a.skill')
  client.type('use std\nbuff 冰冻 { }\nskill 𠮷术 { log("😀寒冰"); apply(caster, 冰‸冻); 火球() }')
  client.expect_diagnostics('a.skill', { '3:火球:`火球` is not declared as something to call' })
  same(client.places(ask('textDocument/references', { context = { includeDeclaration = true } })), { 'a.skill:2:5', 'a.skill:3:39' })
  client.go('‸火球')
  vim.cmd('normal! 2slog')
  client.go('log(‸)')
  vim.cmd('normal! i"𠮷", 无')
  client.expect_diagnostics('a.skill', { '3:无:there is nothing named `无`' })
end

local function completions(text)
  client.type(text)
  local items = ask('textDocument/completion') or {}
  table.sort(items, function(a, b) return a.sortText < b.sortText end)
  return vim.tbl_map(function(item) return item.label end, items), items
end

--- `first` must lead the list, `also` be somewhere in it, and `never` nowhere.
local function offers(text, first, also, never)
  local labels = completions(text)
  same({ text, vim.list_slice(labels, 1, #first) }, { text, first })
  for _, label in ipairs(also or {}) do
    assert(vim.tbl_contains(labels, label), text .. ' lacks ' .. label)
  end
  for _, label in ipairs(never or {}) do
    assert(not vim.tbl_contains(labels, label), text .. ' offers ' .. label)
  end
end

function tests.completion_of_names_properties_and_arguments()
  project()
  client.open('new.skill')
  offers('sk‸', {}, { 'skill', 'buff', 'use' }, { 'damage' })
  offers('skill s {\n  range: 3\n  let mine = 1\n  c‸\n  let later = 2\n}', { 'aim:' },
    { 'cooldown:', 'commit', 'damage', 'mine', 'taunt' },
    { 'range:', 'duration:', 'later', 'wolf', '_press' })
  offers('unit u { ‸ }', {}, { 'armor:', 'max_hp:', 'skills:' })
  offers('skill s { target: ‸ }', { 'ally', 'any' }, { 'enemy' }, { 'damage' })
  offers('unit u { skills: bolt, ‸ }', { 'bolt', 'howl' }, {}, { 'chill' })
  offers('skill s {\n  apply(caster, ‸\n}', {}, { 'chill', 'duration:' }, { 'target:' })
  offers('skill s { let foe = caster; damage(‸) }', { 'foe', 'actor', 'caster' })
  offers('skill s { damage(caster, 1, tags: fire, ‸) }', { 'source:' }, {}, { 'tags:', 'amount:' })
  offers('skill s { damage(caster, 1, tags: ‸) }', { 'fire' })
  offers('skill s {\n  if caster.‸\n}', { 'alive' }, { 'armor', 'hp', 'position' }, { 'damage' })
  offers('buff b { on taking_damage(hit) { hit.am‸ } }', { 'amount' }, { 'source' }, { 'armor' })
  offers('skill s { let n = find_buff(caster, chill).‸ }', {}, { 'ticks', 'power', 'stacks' })
  offers('buff b {\n  on ‸\n}', {}, { 'shattered', 'took_damage', 'remove' }, { 'damage' })
  offers('buff b {\n  modify ‸\n}', { 'armor' }, { 'speed' }, { 'wolf' })
  offers('buff b { modify bolt.‸ }', {}, { 'power', 'cooldown' })
  offers('const M = mood.‸', { 'angry', 'calm' })
  offers('fn f(x: ‸) { }', {}, { 'num', 'mood' }, { 'damage' })
  offers('relations { slowed rejects ‸ }', { 'slowed' })
  offers('machine m { state a { -> ‸ }; state b { } }', { 'a', 'b' })
  offers('skill s { timeline { 0f..3f ‸ } }', {}, { 'animation', 'hitbox' })
  offers('machine m { state a { } }\nskill s { check m.‸ in caster.states }', { 'a' })
  offers('graph g {\n  node aa = taunt(1)\n  start -> ‸\n}', { 'aa', 'start' })
  offers('graph g {\n  node aa = taunt()\n  start -> aa.‸\n}', {}, { 'loudness', 'failed' }, { 'otherwise' })
  offers('rune r for bolt { modify po‸ += 1 }', {}, { 'power', 'armor' })
  offers('buff b { modify fire.‸ }', { 'charges', 'cooldown' }, {}, { 'armor' })
  offers('relations { slowed re‸ }', { 'allows', 'clears', 'rejects' })
  offers('part p { }\nunit u { parts: ‸ }', { 'p' }, {}, { 'slowed' })
  offers('skill s {\n  emit ‸\n}', { 'shattered' }, {}, { 'damage' })
  offers('skill s {\n  cost ‸\n}', { 'hp', 'mana' })
  same(completions('skill s { log("dam‸") }'), {})
  same(completions('// dam‸'), {})
  same(completions('skill s { wait 3‸ }'), {})
  local _, items = completions('buff 冰冻 { }\nskill s { log("😀"); apply(caster, 冰‸) }')
  local item = vim.tbl_filter(function(each) return each.label == '冰冻' end, items)[1]
  vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), 'utf-16')
  has(client.text(), 'apply(caster, 冰冻) }')
end

local function hover(piece)
  client.go(piece)
  return ask('textDocument/hover').contents.value
end

function tests.hover_shows_docs_and_times()
  project()
  has(hover('‸9f'), '9f = 0.15s, at 60 frames a second')
  has(hover('cooldown: 2‸s'), '60f = 2s, at 30 frames a second')
  has(hover('cool‸down'), 'time')
  has(hover('ch‸ill'), 'buff chill(power: num = 1)')
  has(hover('ch‸ill'), 'Halves speed.')
  has(hover('da‸mage'), 'fn damage(target: unit, amount: num')
  has(hover('target, po‸wer'), 'param power: num = 40')
  has(hover('sha‸rds'), 'shards: num')
  client.go('‸/// A bolt')
  same(ask('textDocument/hover'), nil)
  client.open('common.skill')
  has(hover('duration: CHILL‸_TIME'), '45f = 1.5s')
  has(hover('duration: CHILL‸_TIME'), 'How long a chill lasts.')
  has(hover('{ ar‸mor'), 'to \\*hurt\\*, as \\<b\\>`a_b`\\</b\\>.')
end

local function active_parameter(text)
  client.type(text)
  local help = ask('textDocument/signatureHelp')
  local signature = help and help.signatures[help.activeSignature + 1]
  local span = signature and signature.parameters[help.activeParameter + 1].label
  return span and vim.fn.strcharpart(signature.label, span[1], span[2] - span[1])
end

function tests.signatures()
  project()
  client.open('new.skill')
  same(active_parameter('skill s { damage(‸'), 'target: unit')
  same(active_parameter('skill s { damage(caster, max(1, 2)‸) }'), 'amount: num')
  same(active_parameter('skill s { damage(caster,\n 1, tags: [fire, ‸'), 'tags: tags = []')
  same(active_parameter('skill s { apply(caster, chill(‸)) }'), 'power: num = 1')
  same(active_parameter('skill s { remove(‸find_buff(caster, chill)) }'), 'buff: buff')
  same(active_parameter('fn 伤害(甲: num, 乙: num) { }\nskill s { 伤害(1, ‸) }'), '乙: num')
  same(active_parameter('skill s { taunt(1) ‸}'), nil)
end

function tests.definition_and_references()
  project()
  client.go('ta‸unt')
  same(client.places(ask('textDocument/definition')), { 'common.skill:12:7' })
  same(client.places(ask('textDocument/references', { context = { includeDeclaration = false } })), { 'howl.xml:5:5', 'bolt.skill:10:2' })
  client.go('target, ‸power')
  same(client.places(ask('textDocument/definition')), { 'bolt.skill:5:8' })
  same(#ask('textDocument/documentHighlight'), 2)
  client.go('chill(‸power')
  same(client.places(ask('textDocument/definition')), { 'common.skill:10:11' })
  client.go('‸damage')
  local place = ask('textDocument/definition')[1]
  local path = vim.uri_to_fname(place.uri)
  has(vim.fn.readfile(path)[place.range.start.line + 1], 'fn damage(')
  vim.cmd('edit ' .. path)
  vim.lsp.buf_attach_client(0, 1)
  client.go('drain(target, hp, ‸hit.amount')
  has(ask('textDocument/hover').contents.value, 'let hit: taking_damage')
  same(vim.diagnostic.get(0), {})
end

local function rename(piece, name)
  client.go(piece)
  local edit, problem = ask('textDocument/rename', { newName = name })
  if edit then
    vim.lsp.util.apply_workspace_edit(edit, 'utf-16')
    vim.cmd('silent wall')
    same(vim.fn.system('cantrip check common.skill howl.xml 技能*'), '')
  end
  return problem and problem.message
end

function tests.rename_reaches_every_notation()
  project()
  same(rename('ta‸unt', '嘲讽'), nil)
  has(client.text(vim.fn.bufnr('howl.xml')), '<!-- <taunt> -->\n    <嘲讽 loudness="2"></嘲讽>')
  same(rename('ch‸ill', 'frost'), nil)
  has(client.text(vim.fn.bufnr('howl.xml')), 'buff="frost"')
  has(client.text(vim.fn.bufnr('common.skill')), 'How long a chill lasts')
  same(rename('sha‸rds', 'pieces'), nil)
  has(client.text(vim.fn.bufnr('common.skill')), '(victim: unit, pieces: num) { log: "{victim} breaks into {pieces}" }')
  same(rename('param ‸power', 'might'), nil)
  has(client.text(), 'damage(target, might); apply(target, frost(power: 2))')
  client.open('common.skill')
  same(rename('loud‸ness', 'volume'), nil)
  has(client.text(vim.fn.bufnr('howl.xml')), 'volume="2"')
end

function tests.tables_take_part_in_navigation_and_renaming()
  client.write('a.skill', 'use std\nattribute crit_chance = 0\nbuff inner { }\nbuff outer { grants: inner }\n'
    .. 'skill zap { }\nunits from "u.csv"\n')
  client.write('u.csv', 'name,Crit Chance (%),skills\nimp,5,zap\n')
  client.open('a.skill')
  for piece, name in pairs({ ['crit‸_chance'] = 'luck', ['buff in‸ner'] = '内' }) do
    client.go(piece)
    vim.lsp.util.apply_workspace_edit(assert(ask('textDocument/rename', { newName = name })), 'utf-16')
  end
  has(client.text(), 'grants: 内')
  client.open('u.csv')
  same(client.text(), 'name,luck (%),skills\nimp,5,zap')
  client.go('z‸ap')
  same(client.places(ask('textDocument/definition')), { 'a.skill:5:6' })
  has(hover('i‸mp'), 'luck: 5')
end

function tests.rename_refuses_what_would_change_the_meaning()
  project()
  has(rename('da‸mage', 'hurt'), "the library's")
  has(rename('ch‸ill', 'wolf'), 'declared twice')
  has(rename('ch‸ill', 'while'), 'reserved word')
  has(rename('ch‸ill', 'a b'), 'reserved word')
  has(rename('‸9f', 'x'), 'no name here')
  client.type('fn f(a: num) -> num {\n  let b = 2\n  return a + b\n}')
  has(rename('let ‸b', 'a'), 'already means something else')
  client.type('fn f(a: num) -> num = a\nfn g( {')
  has(rename('f(‸a', 'c'), 'first mend the error')
end

function tests.symbols()
  project()
  client.open('common.skill')
  local function outline(symbols)
    return vim.tbl_map(function(symbol)
      return #symbol.children > 0 and { symbol.name, outline(symbol.children) } or symbol.name
    end, symbols)
  end
  client.type('tag a, b\nmachine m { var n = 0; state idle { on enter { } } }\nskill half { damage(\n}\ntest "" { let x = 1 }')
  same(outline(ask('textDocument/documentSymbol')), { 'a', 'b', { 'm', { 'n', { 'idle', { 'on enter' } } } }, 'half', '(unnamed)' })
  local found = ask('workspace/symbol', { query = 'Hwl' })
  same({ #found, found[1].name, client.places({ found[1].location }) }, { 1, 'howl', { 'howl.xml:3:15' } })
end

function tests.formatting()
  project()
  local function formatted(text)
    client.type(text)
    local edits = ask('textDocument/formatting', { options = { tabSize = 2, insertSpaces = true } })
    vim.lsp.util.apply_text_edits(edits or {}, vim.api.nvim_get_current_buf(), 'utf-16')
    return client.text()
  end
  same(formatted('tag 火\nskill 球{\nlog( "😀" ) // 好\n}\ntag 冰'), 'tag 火\nskill 球 {\n  log("😀") // 好\n}\ntag 冰')
  same(formatted('tag   a'), 'tag a')
  same(formatted('skill  {{'), 'skill  {{')
end

--- Cuts pieces out of the roster's files and drops others in, and asks everything at the wound.
function tests.no_damaged_text_brings_it_down()
  local SCRAPS = { '{', '}', '(', ')', '"', '.', ',', ':', '\n', '->', '..', '=', '[', '<', '/*', 'on ', 'skill ', 'state ', '9f ', '火' }
  local METHODS = { 'completion', 'hover', 'signatureHelp', 'definition', 'references', 'rename', 'documentSymbol', 'formatting' }
  local seed = tonumber(vim.env.SEED or 1)
  local function random(most)
    seed = seed * 16807 % 2147483647
    return seed % most + 1
  end
  local paths = vim.fn.glob('**/*.skill', false, true)
  vim.list_extend(paths, vim.fn.glob('**/*.xml', false, true))
  table.sort(paths)
  for _ = 1, tonumber(vim.env.ROUNDS or 40) do
    client.open(paths[random(#paths)])
    local whole = client.text()
    local at = random(vim.fn.strchars(whole)) - 1
    local scrap = random(3) == 1 and '' or SCRAPS[random(#SCRAPS)]
    client.type(vim.fn.strcharpart(whole, 0, at) .. scrap .. '‸' .. vim.fn.strcharpart(whole, at + random(random(60)) - 1))
    for _, method in ipairs(METHODS) do
      local _, problem = ask('textDocument/' .. method, { newName = 'other_name' })
      assert(not problem or method == 'rename', vim.inspect(problem))
    end
    client.type(whole)
  end
end

client.run(tests)
