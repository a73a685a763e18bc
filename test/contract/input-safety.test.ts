import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import type { ObservedInput } from '../../src/platform/input.ts';
import { until, useDesktop } from '../support/desktop.ts';
import { NATIVE_KINDS } from '../support/form.ts';
import {
  chord,
  displayState,
  ideographs,
  keepOnTop,
  lastRowOfPopup,
  LEFT,
  MIXED,
  openPlatform,
  run,
  typeAll,
} from '../support/input.ts';

const desktop = useDesktop();
const DELIVERIES = ['real', 'aimed'] as const;

async function startTypist(handle: number, delivery: string, job: string) {
  const script = fileURLToPath(new URL('../fixtures/typist.ts', import.meta.url));
  const typist = desktop.start(process.execPath, [
    '--import',
    import.meta.resolve('tsx'),
    script,
    `${handle}`,
    delivery,
    job,
  ]);
  await until(() => typist.stdout().includes('busy'), 'the typist');
  return typist;
}

describe('real hands', () => {
  test.each(NATIVE_KINDS)('click, scroll and drag in %s', async (kind) => {
    const { input, form: start } = await openPlatform(desktop);
    const form = await start(kind);
    const canvas = await form.centre('Canvas');
    const end = { x: canvas.x + 50, y: canvas.y };
    await form.with('real', async (hands) => {
      await hands.click(canvas, { button: 'right', count: 1, modifiers: ['ctrl'] });
      await hands.scroll(canvas, 'down', 2);
      await hands.drag([canvas, end], LEFT);
    });
    await expect
      .poll(() => form.log.all('pointer').filter(({ name }) => name !== 'move'))
      .toMatchObject([
        { name: 'down', value: 3, modifiers: ['control'] },
        { name: 'up', value: 3 },
        { name: 'scroll', value: 'down' },
        { name: 'scroll', value: 'down' },
        { name: 'down', value: 1, modifiers: [] },
        { name: 'up', value: 1 },
      ]);
    expect(await input.pointer()).toEqual(end);
  });

  test('fire a menu item once, by click or by keys while the menu holds the keyboard', async () => {
    const form = await (await openPlatform(desktop)).form('gtk3');
    await form.with('real', async (hands) => {
      await hands.click(await form.centre('File'), LEFT);
      await hands.click(await form.centre('New'), LEFT);
      await form.log.waitFor('menu', 'New');
      await hands.click(await form.centre('View'), LEFT);
      await form.centre('Word wrap');
      for (const named of ['Down', 'Enter'] as const) await hands.press({ modifiers: [], key: { named } });
    });
    await expect.poll(() => form.log.all('menu').map(({ name }) => name)).toEqual(['New', 'Word wrap']);
  });

  test('give nothing to a window that steals the focus in the middle of a text', async () => {
    const form = await (await openPlatform(desktop)).form('gtk3');
    const person = await desktop.person();
    let sent = '';
    const typing = form.with('real', async (hands) => {
      for (;;) sent += 'aé'.slice(0, await hands.type('aé'));
    });
    const refused = expect(typing).rejects.toMatchObject({ code: 'focus_lost' });
    await until(() => sent.length > 20);
    await form.app.stealFocus();
    await refused;
    await person.type('end');
    await expect.poll(form.app.state).toMatchObject({ Loot: 'end', Name: sent });
  });

  test("give nothing to another app's open menu", async () => {
    const { form: start } = await openPlatform(desktop);
    const [other, person] = [await start('qt'), await desktop.person()];
    const form = await start('gtk3');
    await person.activate(other.app.window);
    await other.with('real', async (hands) => hands.click(await other.centre('File'), LEFT));
    await lastRowOfPopup(desktop, other.app, 3);
    await run(desktop, 'xdotool', 'windowfocus', `${form.window.handle}`);
    await expect.poll(person.focus).toMatchObject({ id: form.window.handle });
    await expect(form.with('real', (hands) => hands.type('\n'))).rejects.toMatchObject({ code: 'focus_lost' });
  });
});

test('aimed hands pass an always-on-top window, which gets nothing', async () => {
  const { platform, form: start } = await openPlatform(desktop);
  const [form, cover] = [await start('gtk3'), await start('qt')];
  await platform.windows.setBounds(cover.window, form.window.bounds);
  await keepOnTop(desktop, cover.window.handle);
  const ok = await form.centre('OK');
  expect(await platform.windows.at(ok)).toMatchObject({ handle: cover.window.handle });
  cover.log.clear();
  await form.with('aimed', async (hands) => {
    // These come first: after a change of keymap, the window manager drops its shortcuts for a moment.
    await expect(hands.click({ x: 1, y: 1 }, LEFT)).rejects.toMatchObject({ code: 'not_actionable' });
    await expect(hands.press({ modifiers: ['alt'], key: { named: 'F4' } })).rejects.toMatchObject({
      code: 'unsupported',
    });
    await typeAll(hands, MIXED);
    await hands.click(ok, LEFT);
  });
  await form.log.waitFor('click', 'OK');
  expect([await form.name(), await cover.name()]).toEqual([MIXED, '']);
  expect(cover.log.events).toEqual([]);
});

test('the person keeps typing into Chromium while we have keyboards of our own', async () => {
  const { form: start } = await openPlatform(desktop);
  const [form, browser, person] = [await start('gtk3'), await start('chromium'), await desktop.person()];
  const { devices } = await displayState(desktop);
  const stop = person.keepTyping(5);
  await form.with('aimed', (hands) => typeAll(hands, MIXED.repeat(5)));
  await expect.poll(() => displayState(desktop)).toMatchObject({ devices });
  await form.with('aimed', (hands) => typeAll(hands, MIXED));
  const typed = await stop();
  await expect.poll(browser.name).toBe(typed);
  await expect.poll(form.name).toBe(MIXED.repeat(6));
});

test('two deskhands type into two windows at once', async () => {
  const forms = [await (await openPlatform(desktop)).form('gtk3'), await (await openPlatform(desktop)).form('gtk4')];
  await desktop.launch('xterm');
  const { keymap } = await displayState(desktop);
  const texts = [ideographs(250), ideographs(250, 1000)];
  await Promise.all(forms.map((form, index) => form.with('aimed', (hands) => typeAll(hands, texts[index]!))));
  await expect.poll(() => Promise.all(forms.map((form) => form.name()))).toEqual(texts);
  expect(await displayState(desktop)).toMatchObject({ keymap });
});

test.each(NATIVE_KINDS)('%s survives devices that come and go', async (kind) => {
  const form = await (await openPlatform(desktop)).form(kind);
  const [ok, person] = [await form.centre('OK'), await desktop.person()];
  for (let round = 0; round < 8; round++) {
    const { platform, input } = await openPlatform(desktop);
    await (await input.hands('aimed', form.window, kind)).click(ok, LEFT);
    await platform.close();
  }
  await expect.poll(() => form.log.all('click', 'OK')).toHaveLength(8);
  await person.press('x');
  await expect.poll(() => form.log.all('key')).toMatchObject([{ value: expect.stringMatching(/^x$/i) }]);
});

describe.each(DELIVERIES)('%s hands leave the display as they found it', (delivery) => {
  async function scene() {
    const opened = await openPlatform(desktop);
    const form = await opened.form('gtk3');
    const person = await desktop.person();
    if (delivery === 'aimed') await person.maximize((await desktop.launch('xterm')).window);
    return { ...opened, form, person, before: await displayState(desktop), focus: await person.focus() };
  }

  test('after a cancelled drag and a close without release', async () => {
    const { platform, input, form, person, before } = await scene();
    const [hands, canvas] = [await input.hands(delivery, form.window, 'gtk3'), await form.centre('Canvas')];
    const cancel = new AbortController();
    const drag = hands.drag(Array(10_000).fill(canvas), { button: 'left', modifiers: ['ctrl'], signal: cancel.signal });
    await form.log.waitFor('pointer', 'down');
    cancel.abort(new Error('enough'));
    await expect(drag).rejects.toThrow('enough');
    await form.log.waitFor('pointer', 'up');
    expect([await person.keysHeld(), await person.buttonsHeld()]).toEqual([[], []]);
    await hands.type('中');
    await input.guard(() => {}, 60_000);
    await platform.close();
    await expect.poll(() => displayState(desktop)).toEqual(before);
  });

  test.each(['drag', 'text'])('after a kill in the middle of a %s', async (job) => {
    const { form, person, before, focus } = await scene();
    const typist = await startTypist(form.window.handle, delivery, job);
    const busy = job === 'drag' && (delivery === 'real' ? { keysDown: 2 } : { windowsWithHoles: 1 });
    await expect.poll(() => displayState(desktop)).toMatchObject(busy || {});
    expect((await displayState(desktop)).keymap).not.toBe(before.keymap);
    typist.child.kill('SIGKILL');
    await expect.poll(() => displayState(desktop)).toEqual(before);
    expect(await person.focus()).toEqual(focus);
    await form.app.state();
  });
});

describe('the guard', () => {
  test('holds off the person but not us, and hears plain Esc', async () => {
    const { input, form: start } = await openPlatform(desktop);
    const [form, person] = [await start('gtk3'), await desktop.person()];
    let escapes = 0;
    await person.move(5, 5);
    await person.hold('shift');
    const release = await input.guard(() => escapes++, 60_000);
    await person.press('Escape');
    await person.release('shift');
    await person.type('lost');
    await person.move(50, 50);
    await form.with('real', (hands) => typeAll(hands, 'Ours é '));
    await person.press('Escape');
    await expect.poll(() => escapes).toBe(1);
    expect(await person.pointer()).toEqual({ x: 5, y: 5 });
    await release();
    await person.type('theirs');
    await expect.poll(form.name).toBe('Ours é theirs');
    expect(escapes).toBe(1);
  });

  test('ends on time even if deskhand has been stopped', async () => {
    const form = await (await openPlatform(desktop)).form('gtk3');
    const { devices } = await displayState(desktop);
    const typist = await startTypist(form.window.handle, 'real', 'guard');
    typist.child.kill('SIGSTOP');
    await expect.poll(() => displayState(desktop)).toMatchObject({ devices });
    typist.child.kill('SIGKILL');
    await expect.poll(() => displayState(desktop)).toMatchObject({ records: [] });
  });
});

test("the person's input is observed and ends their idle time, and ours does neither", async () => {
  const { input, form: start } = await openPlatform(desktop);
  const [form, person] = [await start('gtk3'), await desktop.person()];
  const canvas = await form.centre('Canvas');
  const seen: ObservedInput[] = [];
  const stop = await input.observe((event) => seen.push(event));
  const since = performance.now();
  for (const delivery of DELIVERIES) {
    await form.with(delivery, async (hands) => {
      await typeAll(hands, MIXED);
      await hands.click(canvas, LEFT);
      await hands.scroll(canvas, 'down', 1);
    });
  }
  const elapsed = performance.now() - since;
  expect(await input.idleMs()).toBeGreaterThanOrEqual(elapsed);

  const theirTurn = performance.now();
  await person.type('A');
  await person.press('ctrl+s');
  await run(desktop, 'xdotool', 'mousemove', '10', '20', 'click', '1', 'click', '4', 'mousemove', '70', '70');
  await run(desktop, 'setxkbmap', 'de');
  // On a German keyboard these keys are z, then a dead acute accent and e.
  await person.type('y=e');
  await run(desktop, 'setxkbmap', 'us');
  expect(await input.idleMs()).toBeLessThan(performance.now() - theirTurn);
  const click = { point: { x: 10, y: 20 }, button: 'left', modifiers: [] };
  await expect
    .poll(() => seen)
    .toEqual([
      { kind: 'key', chord: chord('a', 'shift'), text: 'A' },
      { kind: 'key', chord: chord('s', 'ctrl') },
      { kind: 'down', ...click },
      { kind: 'up', ...click },
      { kind: 'scroll', point: click.point, direction: 'up' },
      { kind: 'key', chord: chord('z'), text: 'z' },
      { kind: 'key', chord: chord('e'), text: 'é' },
    ]);

  seen.length = 0;
  await person.hold('k');
  await expect.poll(() => seen.length, { message: 'a held key repeats' }).toBeGreaterThan(2);
  await person.release('k');
  expect(seen.at(-1)).toEqual({ kind: 'key', chord: chord('k'), text: 'k' });
  stop();
});

test('GTK survives devices that go while the person switches between its windows', async () => {
  const { form: start } = await openPlatform(desktop);
  const [form, other, person] = [await start('gtk3'), await start('gtk3'), await desktop.person()];
  const { devices } = await displayState(desktop);
  for (let round = 0; round < 5; round++) {
    const { platform, input } = await openPlatform(desktop);
    await (await input.hands('aimed', form.window, 'gtk3')).release();
    let isClosed = false;
    const closing = platform.close().finally(() => (isClosed = true));
    for (let turn = 0; !isClosed; turn++) await person.focusDirectly((turn % 2 ? form : other).app.window);
    await closing;
    await expect.poll(() => displayState(desktop)).toMatchObject({ devices });
    expect([form.app.child.exitCode, other.app.child.exitCode]).toEqual([null, null]);
  }
});

test("the person's last click is observed though the watch ends at once", async () => {
  const [{ input }, person] = [await openPlatform(desktop), await desktop.person()];
  for (let round = 0; round < 5; round++) {
    const seen: string[] = [];
    const stop = await input.observe(({ kind }) => seen.push(kind));
    await person.click(10, 20);
    await stop();
    expect(seen).toEqual(['down', 'up']);
  }
});
