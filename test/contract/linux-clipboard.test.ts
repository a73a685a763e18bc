import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { pidOf } from '../../src/platform/linux/windows/clients.ts';
import { words, XConnection } from '../../src/platform/linux/x11/connection.ts';
import { createHiddenWindow, nextEvent, serverTime } from '../../src/platform/linux/x11/helper-window.ts';
import { loadPlatform } from '../../src/platform/load.ts';
import { until } from '../support/desktop.ts';
import { usePlatform } from '../support/linux-platform.ts';

const on = usePlatform();
const TEXT = 'é ß 中文 😀\nsecond line';
const NOBODY = { handle: 0, pid: 0, pastesApart: false };

/** Offers each NAME=FILE as a format of the clipboard. */
const COPY = `
import sys
from PyQt5.QtCore import QMimeData
from PyQt5.QtWidgets import QApplication
app, data = QApplication([]), QMimeData()
for name, file in (argument.split("=") for argument in sys.argv[1:]):
    data.setData(name, open(file, "rb").read())
app.clipboard().setMimeData(data)
app.exec()
`;

async function paste(target = 'UTF8_STRING') {
  const options = { env: on.desktop.env, encoding: 'buffer', maxBuffer: 2 ** 26, timeout: 10_000 } as const;
  return promisify(execFile)('xclip', ['-o', '-selection', 'clipboard', '-t', target], options).then(
    ({ stdout }) => stdout,
    () => undefined,
  );
}
const pastedText = async () => (await paste())?.toString();

async function ownerPid() {
  const x = await XConnection.open(on.desktop.env);
  const owner = await x.call('GetSelectionOwner', await x.atom('CLIPBOARD'));
  return (owner ? pidOf(x, owner) : Promise.resolve(undefined)).finally(() => x.close());
}

async function copy(formats: Record<string, string | Buffer>) {
  const args = Object.entries(formats).map(([name, data], index) => {
    const file = join(on.desktop.home, `format-${index}`);
    writeFileSync(file, data);
    return `${name}=${file}`;
  });
  const app = on.desktop.start('/usr/bin/python3', ['-c', COPY, ...args]);
  await until(async () => (await ownerPid()) === app.pid, 'the copy');
  return app;
}

test('an empty clipboard is empty again after a loan', async () => {
  const loan = await on.platform.clipboard.lend('lent', NOBODY);
  expect(await pastedText()).toBe('lent');
  await loan.giveBack();
  expect(await ownerPid()).toBeUndefined();
  expect(await on.platform.clipboard.readText()).toBeUndefined();
});

test('reads and writes text of any size, but no concealed text', async () => {
  const long = TEXT.repeat(50_000);
  await copy({ 'text/plain': long });
  expect((await on.platform.clipboard.readText()) === long).toBe(true);
  await on.platform.clipboard.writeText(`${long}!`);
  expect((await pastedText()) === `${long}!`).toBe(true);
  await copy({ 'text/plain': 'hunter2', 'x-kde-passwordManagerHint': 'secret' });
  expect(await on.platform.clipboard.readText()).toBeUndefined();
});

test('an app pastes a loan, and every format comes back', async () => {
  const formats = { 'text/plain': 'old', 'text/html': '<b>old</b>', 'image/png': randomBytes(20_000_000) };
  const [form, person] = [await on.desktop.form('gtk3'), await on.desktop.person()];
  const source = await copy(formats);
  await person.activate(form.window);
  const loan = await on.platform.clipboard.lend('é 中文 😀', { ...NOBODY, handle: form.window.id });
  await person.press('ctrl+v');
  await loan.fetched();
  await loan.giveBack();
  await source.stop();
  await expect.poll(form.state).toMatchObject({ Name: 'é 中文 😀' });
  for (const [name, data] of Object.entries(formats)) expect((await paste(name))?.equals(Buffer.from(data))).toBe(true);
  expect(String(await paste('TARGETS'))).not.toContain('password');
});

test('a loan that nobody fetches says so, and what is copied meanwhile is kept', async () => {
  const loan = await on.platform.clipboard.lend('lent', NOBODY);
  await copy({ 'text/plain': 'newer' });
  await expect(loan.fetched()).rejects.toThrow(/^timeout: no app took/);
  await loan.giveBack();
  expect(await pastedText()).toBe('newer');
});

test('written text outlives deskhand, and its holder ends when someone copies', async () => {
  const platform = await loadPlatform({ ...on.desktop.env, DESKHAND_SECRET_PIN: '4711' });
  await platform.clipboard.writeText(TEXT);
  await platform.close();
  expect(await pastedText()).toBe(TEXT);
  const holder = await ownerPid();
  const environ = () => readFileSync(`/proc/${holder}/environ`, 'utf8');
  expect(environ()).not.toContain('DESKHAND_SECRET');
  await copy({ 'text/plain': 'next' });
  await expect
    .poll(() =>
      Promise.resolve()
        .then(environ)
        .catch(() => ''),
    )
    .toBe('');
});

test('the old content comes back when deskhand is killed during a loan', async () => {
  await copy({ 'text/plain': 'precious' });
  const load = fileURLToPath(new URL('../../src/platform/load.ts', import.meta.url));
  const script = `import(process.argv[1]).then((m) => m.loadPlatform(process.env)).then((p) => p.clipboard.lend('lent', { handle: 0, pid: 0 }))`;
  const deskhand = on.desktop.start(process.execPath, ['--import', import.meta.resolve('tsx'), '-e', script, load]);
  await expect.poll(pastedText).toBe('lent');
  deskhand.child.kill('SIGKILL');
  await expect.poll(pastedText).toBe('precious');
});

async function rawClient() {
  const x = await XConnection.open(on.desktop.env);
  on.desktop.own({ stop: () => x.close() });
  const [window, clipboard, utf8] = [createHiddenWindow(x), await x.atom('CLIPBOARD'), await x.atom('UTF8_STRING')];
  return {
    x,
    window,
    utf8,
    /** The property that the owner answers with, which is 0 for a refusal. */
    async ask(target: number, property: number, time = 0) {
      x.send('ConvertSelection', window, clipboard, target, property, time);
      return (await nextEvent(x, ({ name }) => name === 'SelectionNotify', 'no answer')).property;
    },
    /** Owns the selection, and knows no other target than UTF8_STRING. */
    async own(text: string, beforeAnswer: () => unknown = () => {}) {
      x.onEvent(async ({ name, requestor, selection, target, property, time }) => {
        if (name !== 'SelectionRequest') return;
        await beforeAnswer();
        if (target === utf8) x.send('ChangeProperty', 0, requestor!, property!, utf8, 8, Buffer.from(text));
        const answer = { time, requestor, selection, target, property: target === utf8 ? property : 0 };
        x.send('SendEvent', requestor!, 0, 0, { name: 'SelectionNotify', ...answer });
      });
      await x.call('SetSelectionOwner', window, clipboard, 0);
    },
  };
}

test('a request is refused if it is older than the content, or names no property for several targets', async () => {
  const { x, window, utf8, ask } = await rawClient();
  const [multiple, into, unknown] = await Promise.all(['MULTIPLE', 'INTO', 'image/png'].map((name) => x.atom(name)));
  const earlier = (await serverTime(x)) - 1;
  await on.platform.clipboard.writeText('text');
  expect([await ask(utf8, into, earlier), await ask(utf8, into, await serverTime(x))]).toEqual([0, into]);

  await x.call('ChangeProperty', 0, window, multiple, await x.atom('ATOM_PAIR'), 32, words(utf8, utf8, unknown, into));
  expect([await ask(multiple, 0), await ask(multiple, multiple)]).toEqual([0, multiple]);
  expect(await x.numbers(window, 'MULTIPLE')).toEqual([utf8, utf8, unknown, 0]);
  expect(await x.text(window, 'UTF8_STRING')).toBe('text');
});

test('the text of an owner that lists no targets is read, and comes back after a loan', async () => {
  await (await rawClient()).own('unlisted');
  expect(await on.platform.clipboard.readText()).toBe('unlisted');
  await (await on.platform.clipboard.lend('lent', NOBODY)).giveBack();
  expect(await pastedText()).toBe('unlisted');
});

test('the old content comes back though a clipboard manager has taken the loan over', async () => {
  await copy({ 'text/plain': 'precious' });
  const loan = await on.platform.clipboard.lend('lent', NOBODY);
  await (await rawClient()).own('lent');
  await loan.giveBack();
  expect(await pastedText()).toBe('precious');
});

test('what is copied while the old content is being saved is what comes back', async () => {
  const [first, second] = [await rawClient(), await rawClient()];
  let copied: Promise<void> | undefined;
  const copyMeanwhile = () => (copied ??= second.own('newer'));
  let requests = 0;
  // The last request is for STRING, after TARGETS and UTF8_STRING.
  await first.own('older', () => ++requests === 3 && copyMeanwhile());
  await (await on.platform.clipboard.lend('lent', NOBODY)).giveBack();
  expect(await pastedText()).toBe('newer');
});
