// Real apps, judged by the files that they write.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAvailable } from '../support/apps.ts';
import { useDesktop } from '../support/desktop.ts';
import { useAgent, useBusyPerson } from '../support/session.ts';
import { MIXED_200 } from '../support/tasks.ts';
import { said } from '../support/variant.ts';
import { startWebServer } from '../support/web.ts';

const desktop = useDesktop();
const { call, refusal } = useAgent(desktop);
const person = useBusyPerson(desktop);
const inHome = (name: string) => join(desktop.home, name);
const contentOf = (name: string) => () => existsSync(inHome(name)) && readFileSync(inHome(name), 'utf8');
const xclip = (...args: string[]) =>
  execFileSync('xclip', ['-selection', 'clipboard', '-o', ...args], { env: desktop.env });

test('Mousepad is launched behind the person, attached to, moved, minimized and closed', async () => {
  writeFileSync(inHome('a b.txt'), 'old');
  expect(await call('launch_app', { app: 'mousepad', open: ['~/a b.txt'] })).toMatch(
    /^launched "Mousepad"\nwindow ".*a b.txt/,
  );
  expect(await call('launch_app', { app: 'Mousepad' })).toMatch(/^attached to "Mousepad"/);
  const window = (await person().windows()).find(({ title }) => title.includes('a b.txt'))!;
  await call('manage_window', { action: 'move', x: 300, y: 200 });
  await call('manage_window', { action: 'resize', width: 1000, height: 600 });
  expect(await person().bounds(window)).toEqual({ x: 300, y: 200, width: 1000, height: 600 });

  await call('manage_window', { action: 'minimize' });
  expect(await call('list_windows', { app: 'mousepad' })).toContain('minimized');
  await call('set_value', { target: 'textbox', value: 'while minimized', mode: 'background' });
  await call('manage_window', { action: 'restore' });
  expect(await call('manage_window', { action: 'close' })).toMatch(/it is still open\n\+ dialog/);
  await call('click', { target: `button "${said('Save', 'Speichern')}"` });
  await expect.poll(contentOf('a b.txt')).toBe('while minimized');
  await expect.poll(() => call('list_windows', { app: 'mousepad' })).toMatch(/^no window/);
});

test('a paste puts back the picture that the clipboard held', async () => {
  const picture = execFileSync('convert', ['-size', '64x64', 'plasma:', 'png:-']);
  writeFileSync(inHome('picture.png'), picture);
  writeFileSync(inHome('pasted.txt'), '');
  desktop.start('xclip', ['-selection', 'clipboard', '-quiet', '-t', 'image/png', inHome('picture.png')]);
  await expect.poll(() => xclip('-t', 'TARGETS').toString()).toContain('image/png');
  await call('launch_app', { app: 'featherpad', open: [inHome('pasted.txt')] });
  await call('type_text', { target: 'textbox[multiline]', text: MIXED_200, method: 'paste' });
  await call('press_key', { keys: 'mod+s' });
  await expect.poll(contentOf('pasted.txt')).toBe(`${MIXED_200}\n`);
  expect(xclip('-t', 'image/png').equals(picture)).toBe(true);
  await call('manage_window', { action: 'close' });
});

test('the clipboard is written and read', async () => {
  await call('clipboard', { text: 'é 中\nnote: two' });
  expect(xclip().toString()).toBe('é 中\nnote: two');
  expect(await call('clipboard')).toBe('13 characters\n| é 中\n| note: two');
});

test('xterm takes exact keys, and Enter under any of its names', async () => {
  await call('launch_app', { app: 'xterm', args: ['-T', 'Shell', '-e', 'sh'] });
  const ascii = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index)).join('');
  await call('type_text', { text: `cat > ${inHome('keys.txt')}`, submit: true });
  await call('type_text', { text: `${ascii} é中` });
  await call('press_key', { keys: 'return ctrl+d' });
  await expect.poll(contentOf('keys.txt')).toBe(`${ascii} é中\n`);
  await call('type_text', { text: 'exit\n' });
});

test('Calc cells are read and set by address, on screen or far off it', async () => {
  writeFileSync(inHome('fruit.csv'), 'Apple,3\nPear,4\n');
  await call('launch_app', { app: 'LibreOffice Calc', open: [inHome('fruit.csv')], timeoutMs: 60_000 });
  await call('click', { target: 'button "OK"', timeoutMs: 30_000 });
  await call('wait_for', {
    window: 'fruit.csv - LibreOffice Calc',
    target: 'cell "A2"',
    value: 'Pear',
    timeoutMs: 30_000,
  });
  expect(await call('snapshot')).toContain('cell "B1" ="3"');
  // Typed as keys, these would be completed to "Apple" and corrected to "©".
  for (const [cell, value] of Object.entries({ A3: 'App', B3: '=B1*B2', A4: '(c) é', B500: 'far' }))
    await call('set_value', { target: `cell "${cell}"`, value });
  expect(await call('read_text', { target: 'cell "A2:B3"' })).toContain('| Pear\t4\n| App\t12');
  await call('press_key', { keys: 'mod+s' });
  await call('click', { target: 'button /^(Use Text CSV|CSV-Format)/', timeoutMs: 20_000 });
  await expect.poll(contentOf('fruit.csv')).toMatch(/^Apple,3\nPear,4\nApp,12\n\(c\) é,\n(,\n){495},far\n$/);
  await call('manage_window', { action: 'close' });
});

test('Calc takes clicks and fractions around frozen rows, and an emptied cell reads empty', async () => {
  writeFileSync(inHome('frozen.csv'), 'Item,Price\nPear,4\n');
  await call('launch_app', { app: 'LibreOffice Calc', open: [inHome('frozen.csv')], timeoutMs: 60_000 });
  await call('click', { target: 'button "OK"', timeoutMs: 30_000 });
  await call('wait_for', { window: 'frozen.csv - LibreOffice Calc', target: 'cell "A2"', timeoutMs: 30_000 });
  await call('click', { target: 'cell "B2"' });
  await call('invoke', { menu: said('View > Freeze Rows and Columns', 'Ansicht > Zeilen/Spalten fixieren') });
  await call('set_value', { target: 'cell "B300"', value: 1.125 });
  await call('set_value', { target: 'cell "C300"', value: '=B300*8' });
  expect(await call('snapshot')).toContain('cell "B1" ="Price"');
  for (const cell of ['B2', 'A1']) {
    await call('click', { target: `cell "${cell}"` });
    await call('press_key', { keys: 'Delete' });
    await expect.poll(() => call('find', { target: `cell "${cell}"` })).not.toContain('="');
  }
  await call('press_key', { keys: 'mod+s' });
  await call('click', { target: 'button /^(Use Text CSV|CSV-Format)/', timeoutMs: 20_000 });
  await expect.poll(contentOf('frozen.csv')).toMatch(/^,Price,\nPear,,\n(,,\n){297},(1\.125|"1,125"),9\n$/);
  await call('manage_window', { action: 'close' });
});

test.skipIf(!isAvailable('chromium'))(
  'a URL opens in the default browser, and find reaches the end of a long page',
  async () => {
    const links = Array.from({ length: 5000 }, (_, index) => `<p><a href="#${index}">Link ${index}</a></p>`).join('');
    const page = `<title>Long page</title><script src="/page.js"></script>${links}<button onclick="fixture.log('click', {name: 'Last'})">Last</button>`;
    const server = desktop.own(await startWebServer({ '/long': page }));
    await call('launch_app', { open: [`${server.url}/long`] });
    await call('wait_for', { target: 'link "Link 0"', timeoutMs: 30_000 });
    expect(await call('snapshot')).toMatch(/… \d+ more off screen/);
    const part = await call('snapshot', { target: 'document' });
    expect(Buffer.byteLength(part)).toBeLessThanOrEqual(8000);
    expect(part).toMatch(/… \d+ more \(snapshot e\d+ from e\d+\)/);
    expect(Buffer.byteLength(await call('click', { target: 'button "Last"', timeoutMs: 30_000 }))).toBeLessThan(2300);
    await server.log.waitFor('click', 'Last');
    await call('manage_window', { action: 'close' });
  },
);

test('what cannot be launched says why', async () => {
  expect(await refusal('launch_app', { app: 'no such app' })).toMatch(/^not_found: /);
  expect(await refusal('launch_app', { app: 'mousepad', open: ['~/none.txt'] })).toMatch(
    /^not_found: there is no file/,
  );
  expect(await refusal('launch_app', { app: '/bin/false' })).toMatch(/^not_actionable: .*did not start/);
});

test.skipIf(!isAvailable('chromium'))("Chromium's own menus are followed, and its save dialog is driven", async () => {
  const page = '<title>Menus</title><p>Some words</p>';
  const server = desktop.own(await startWebServer({ '/menus': page }));
  await call('launch_app', { open: [`${server.url}/menus`] });
  await call('wait_for', { target: '"Some words"', timeoutMs: 30_000 });
  await call('invoke', { target: '"Some words"', menu: 'Save as' });
  await call('file_dialog', { path: '~/menus.html', timeoutMs: 20_000 });
  await expect.poll(contentOf('menus.html')).toContain('Some words');
  await call('manage_window', { action: 'close' });
});
