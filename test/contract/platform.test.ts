// What every platform promises, asserted alike on each. The form's own log is the judge.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { flatten } from '../../src/model/element.ts';
import type { Environment } from '../../src/model/environment.ts';
import { centreOf, contains } from '../../src/model/geometry.ts';
import type { Hands } from '../../src/platform/input.ts';
import { loadPlatform } from '../../src/platform/load.ts';
import type { Platform } from '../../src/platform/platform.ts';
import type { ReadOptions } from '../../src/platform/tree.ts';
import { startStandIn } from '../macos/stand-in/server.ts';
import { until, useDesktop } from '../support/desktop.ts';
import { EventLog } from '../support/event-log.ts';
import { PASSWORD_MARKER } from '../support/form.ts';

interface Subject {
  env: Environment;
  log: EventLog;
  stop?(): Promise<unknown>;
}

function keepsTheContract(start: () => Promise<Subject>) {
  let subject: Subject;
  let platform: Platform;

  const listed = async () => (await platform.windows.list()).find(({ title }) => title === 'Form');
  const form = async () => (await listed())!;
  const read = async (options?: Partial<ReadOptions>) =>
    flatten((await platform.tree.read(await form(), { reach: 'screen', bounds: true, ...options })).root);
  const element = async (role: string, name: string) =>
    (await read()).find((each) => each.role === role && each.name === name)!;
  const valueOf = (name: string) => subject.log.all('change', name).at(-1)?.value;
  const shortcut = (character: string) => ({
    modifiers: [platform.system === 'macos' ? ('meta' as const) : ('ctrl' as const)],
    key: { character },
  });

  async function withRealHands(work: (hands: Hands) => Promise<void>) {
    await platform.windows.focus(await form());
    const { toolkit } = await platform.tree.read(await form(), { reach: 'screen' });
    const hands = await platform.input.hands('real', await form(), toolkit);
    await work(hands).finally(() => hands.release());
  }

  beforeAll(async () => {
    subject = await start();
    platform = await loadPlatform(subject.env);
    await until(
      async () => (await listed()) && element('button', 'OK'),
      () => 'the form',
    );
  });
  beforeEach(() => subject.log.clear());
  afterAll(async () => {
    await platform.close();
    await subject.stop?.();
  });

  test('its checks pass, and its main display is first and at the origin', async () => {
    expect((await platform.health.checks()).filter(({ status }) => status === 'failed')).toEqual([]);
    expect((await platform.windows.displays())[0]).toMatchObject({ main: true, bounds: { x: 0, y: 0 } });
  });

  test('a tree has our roles, names, values and states, and no password', async () => {
    const elements = await read();
    expect(elements[0].role).toBe('window');
    const expected = [
      { role: 'textbox', name: 'Name', states: expect.arrayContaining(['editable']) },
      { role: 'textbox', name: 'Password', states: expect.arrayContaining(['protected']) },
      { role: 'checkbox', name: 'Subscribe', states: expect.not.arrayContaining(['checked']) },
      { role: 'combobox', name: 'Colour', value: 'Red' },
      { role: 'slider', name: 'Volume', value: '50' },
      { role: 'button', name: 'Disabled', states: expect.arrayContaining(['disabled']) },
      { role: 'menuitem', name: 'File' },
      { name: 'Idle' },
    ];
    for (const each of expected) expect(elements).toContainEqual(expect.objectContaining(each));
    const password = await element('textbox', 'Password');
    expect(password.value).toBeUndefined();
    const details = [
      await platform.tree.inspect(await form(), password.id),
      await platform.tree.text(await form(), password.id),
    ];
    expect(JSON.stringify([elements, details])).not.toContain(PASSWORD_MARKER);
    expect((await read()).map(({ id }) => id)).toEqual(elements.map(({ id }) => id));
  });

  test('actions and values reach the app, and a watcher hears of them', async () => {
    const { tree } = platform;
    const window = await form();
    let hints = 0;
    const stop = await tree.watch(window, () => hints++);
    const [name, box, volume] = [
      await element('textbox', 'Name'),
      await element('checkbox', 'Subscribe'),
      await element('slider', 'Volume'),
    ];
    expect(await tree.inspect(window, volume.id)).toMatchObject({
      abilities: expect.arrayContaining(['setNumber']),
      range: { min: 0, max: 100 },
    });
    await tree.perform(window, box.id, 'press');
    await tree.setText(window, name.id, 'Zoë 日本 😀');
    await tree.setNumber(window, volume.id, 75);
    await expect.poll(() => ['Subscribe', 'Name', 'Volume'].map(valueOf)).toEqual([true, 'Zoë 日本 😀', 75]);
    expect(await tree.text(window, name.id)).toBe('Zoë 日本 😀');
    expect((await tree.inspect(window, box.id)).states).toContain('checked');
    await expect.poll(() => hints).toBeGreaterThan(0);
    stop();
  });

  test('what an element does not take is unsupported', async () => {
    const { id } = await element('button', 'OK');
    await expect(platform.tree.setText(await form(), id, 'x')).rejects.toThrow(/^unsupported/);
    await expect(platform.tree.perform(await form(), id, 'juggle')).rejects.toThrow(/^unsupported/);
  });

  test('a point gives its window and element, and a real click lands on it', () =>
    withRealHands(async (hands) => {
      const window = await form();
      expect(window.focused).toBe(true);
      const ok = await element('button', 'OK');
      expect(contains(window.bounds, ok.bounds!)).toBe(true);
      expect(await platform.windows.at(centreOf(ok.bounds!))).toEqual({ pid: window.pid, handle: window.handle });
      expect((await platform.tree.at(window, centreOf(ok.bounds!))).map(({ id }) => id)).toContain(ok.id);

      const { bounds } = (await read()).find(({ name }) => name === 'Canvas')!;
      const point = { x: bounds!.x + 30, y: bounds!.y + 20 };
      await hands.click(point, { button: 'left', count: 1, modifiers: [] });
      const { x, y } = await subject.log.waitFor('pointer', 'down');
      expect(Math.hypot(Number(x) - 30, Number(y) - 20)).toBeLessThanOrEqual(1.5);
      expect(await platform.input.pointer()).toEqual(point);
    }));

  test('keys, shortcuts and a lent clipboard reach the focused field', () =>
    withRealHands(async (hands) => {
      await platform.tree.focus(await form(), (await element('textbox', 'Name')).id);
      await expect.poll(async () => (await element('textbox', 'Name')).states).toContain('focused');
      await hands.press(shortcut('a'));
      for (let text = 'Hé, 1€!x'; text;) text = text.slice(await hands.type(text));
      await hands.press({ modifiers: [], key: { named: 'Backspace' } });
      await expect.poll(() => valueOf('Name')).toBe('Hé, 1€!');

      await platform.clipboard.writeText('theirs ✓');
      const loan = await platform.clipboard.lend(' lent', { ...(await form()), pastesApart: false });
      await hands.press(shortcut('v'));
      await loan.fetched();
      await loan.giveBack();
      await expect.poll(() => valueOf('Name')).toBe('Hé, 1€! lent');
      expect(await platform.clipboard.readText()).toBe('theirs ✓');
    }));

  test('a modal dialog is listed with its owner, and is stale once answered', async () => {
    const window = await form();
    const { bounds } = await element('button', 'Open dialog');
    await withRealHands((hands) => hands.click(centreOf(bounds!), { button: 'left', count: 1, modifiers: [] }));
    const findDialog = async () =>
      (await platform.windows.list()).find(({ pid, kind }) => pid === window.pid && kind === 'dialog');
    await expect.poll(findDialog).toMatchObject({ modal: true, owner: window.handle });
    const dialog = (await findDialog())!;
    const findYes = async () =>
      flatten((await platform.tree.read(dialog, { reach: 'screen' })).root).find(
        ({ role, name }) => role === 'button' && name === 'Yes',
      );
    await expect.poll(findYes).toBeDefined();
    const { id } = (await findYes())!;
    await platform.tree.perform(dialog, id, 'press');
    await subject.log.waitFor('dialog', 'Yes');
    await expect.poll(findDialog).toBeUndefined();
    await expect.poll(() => platform.tree.inspect(dialog, id).catch(({ code }) => code)).toBe('stale');
  });

  test("a window's picture covers its bounds, can be read, and never shows the overlay", async () => {
    await platform.windows.focus(await form());
    const window = await form();
    const picture = await platform.capture.window(window);
    expect(picture).toMatchObject({ bounds: window.bounds, channels: 3 });
    const scale = picture.width / window.bounds.width;
    const words = (await platform.ocr.recognize(picture, { languages: ['en'], accurate: true })).flatMap(
      (line) => line.words,
    );
    const seen = centreOf(words.find(({ text }) => text === 'Idle')!.bounds);
    const idle = (await read()).find(({ name }) => name === 'Idle')!;
    expect(contains(idle.bounds!, { x: window.bounds.x + seen.x / scale, y: window.bounds.y + seen.y / scale })).toBe(
      true,
    );

    const bounds = { x: idle.bounds!.x, y: idle.bounds!.y, width: 16, height: 16 };
    const before = await platform.capture.region(bounds);
    await platform.overlay.show('mark', {
      bounds,
      width: 16,
      height: 16,
      channels: 4,
      data: Buffer.alloc(1024, Buffer.of(255, 0, 255, 255)),
    });
    expect(Buffer.compare((await platform.capture.region(bounds)).data, before.data)).toBe(0);
    expect(await platform.windows.at(centreOf(bounds))).toMatchObject({ handle: window.handle });
    await platform.overlay.hide('mark');
  });

  // This comes after the keys: once a closed menu's item has been pressed, GTK 3 stops telling which field has the focus.
  test('a closed menu is read only when asked for, and its item can be pressed', async () => {
    expect((await read()).map(({ name }) => name)).not.toContain('New');
    const item = (await read({ reach: 'hidden', root: (await element('menuitem', 'File')).id })).find(
      ({ name }) => name === 'New',
    )!;
    expect(item.states).toContain('hidden');
    await platform.tree.perform(await form(), item.id, 'press');
    await subject.log.waitFor('menu', 'New');
  });

  test('a window is moved, minimized, restored and closed, and a watcher hears of it', async () => {
    const { windows } = platform;
    let hints = 0;
    const stop = await windows.watch(() => hints++);
    const window = await form();
    const bounds = { x: 60, y: 70, width: window.bounds.width + 20, height: window.bounds.height + 10 };
    await windows.setBounds(window, bounds);
    await expect.poll(listed).toMatchObject({ bounds });
    await expect.poll(() => hints).toBeGreaterThan(0);
    stop();
    await windows.minimize(window);
    expect(await listed()).toMatchObject({ minimized: true, onScreen: false, kind: 'window' });
    await windows.restore(await form());
    expect(await listed()).toMatchObject({ minimized: false, onScreen: true });
    await windows.close(window);
    await expect.poll(listed).toBeUndefined();
    await expect(platform.tree.read(window, { reach: 'screen' })).rejects.toThrow(/^stale/);
  });
}

describe.runIf(process.platform === 'linux')('Linux, with a GTK 3 form', () => {
  const desktop = useDesktop();
  keepsTheContract(async () => ({ env: desktop.env, log: (await desktop.form('gtk3', { title: 'Form' })).log }));
});

describe.runIf(process.platform === 'linux')('the stand-in for macOS', () => {
  keepsTheContract(async () => {
    const { env, desktop, stop } = await startStandIn();
    return { env, log: desktop.launch('Form').log, stop: () => stop().then(() => expect(desktop.faults).toEqual([])) };
  });
});

// A Mac has no sandbox desktop. This takes its real pointer, keyboard and clipboard, so it runs only when asked to.
describe.runIf(process.platform === 'darwin' && process.env.DESKHAND_TEST_THIS_MAC)(
  'this Mac, with an AppKit form',
  () => {
    keepsTheContract(async () => {
      const script = fileURLToPath(new URL('../fixtures/form/form_appkit.js', import.meta.url));
      const app = spawn('/usr/bin/osascript', ['-l', 'JavaScript', script, PASSWORD_MARKER], {
        stdio: ['ignore', 'pipe', 'inherit'],
      });
      const log = new EventLog(() => {});
      createInterface(app.stdout).on('line', (line) => log.add(JSON.parse(line)));
      await log.waitFor('ready');
      return { env: process.env, log, stop: async () => app.kill() };
    });
  },
);
