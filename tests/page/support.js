// What the tests of the page share. BUILD names the build's folder, and CHROMIUM may name the browser.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

export const CANTRIP = resolve(process.env.BUILD ?? 'build', 'cantrip');
export const work = mkdtempSync(join(tmpdir(), 'cantrip-page-'));
process.on('exit', () => rmSync(work, { recursive: true, force: true }));

export const cantrip = (...words) => execFileSync(CANTRIP, words, { encoding: 'utf8', maxBuffer: 2 ** 30, stdio: 'pipe' });

// Writes a project of its own, and gives its folder.
export function writeProject(name, files) {
  const folder = join(work, name);
  mkdirSync(folder);
  for (const [path, text] of Object.entries(files)) writeFileSync(join(folder, path), text);
  return folder;
}

let pages = 0;

// Gives the address of the page.
export function view(...words) {
  const path = join(work, `page-${++pages}.html`);
  cantrip('view', ...words, '-o', path);
  return pathToFileURL(path).href;
}

export function launch() {
  const folders = process.env.PATH.split(delimiter);
  const found = ['chromium', 'chromium-browser', 'google-chrome'].flatMap((name) => folders.map((folder) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? found.find((path) => existsSync(path));
  assert(executablePath, 'Chromium is not on the PATH; set CHROMIUM to the program');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

// Opens a page for `act`, and then fails if the page complained, or asked for anything that `mayAsk` does not allow.
export async function visit(browser, address, act, { mayAsk = () => false, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 720 }, ...options });
  const page = await context.newPage();
  const complaints = [];
  page.setDefaultTimeout(15000);
  page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
  page.on('pageerror', (error) => complaints.push(error.stack.replace(/data:.*/g, (url) => url.slice(0, 90))));
  page.on('request', (request) => {
    const url = request.url().split('#')[0];
    if (url !== address.split('#')[0] && !url.startsWith('data:') && !mayAsk(url)) complaints.push(`asked for ${url}`);
  });
  try {
    await page.goto(address);
    await act(page);
  } finally {
    await context.close();
    assert.deepEqual(complaints, []);
  }
}

export const at = (address, item, rest = {}) => `${address}#${new URLSearchParams({ item, ...rest })}`;

// Opens the first match, as a reader would.
export async function open(page, query) {
  await page.fill('#search', query);
  await page.keyboard.press('Enter');
}

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

export const settle = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
