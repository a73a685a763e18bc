// The helper processes: what they hold, and what happens when they or deskhand die.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { Helper } from '../../src/platform/macos/helper.ts';
import { onStandIn, useMac } from './harness.ts';
import { CRASH } from './stand-in/wire.ts';

onStandIn('a helper process', () => {
  const mac = useMac();

  test('holds no more objects after the same work again', async () => {
    const { windows, tree, input, clipboard, overlay, ocr, apps } = mac.platform;
    const dot = {
      width: 4,
      height: 4,
      channels: 4 as const,
      data: new Uint8Array(64),
      bounds: { x: 0, y: 0, width: 4, height: 4 },
    };
    async function work() {
      const window = await mac.window();
      const { id } = await mac.element('textbox', 'Name');
      (await tree.watch(window, () => {}))();
      await Promise.all([
        tree.inspect(window, id),
        tree.setText(window, id, 'x'),
        tree.at(window, { x: 210, y: 130 }),
        windows.displays(),
        apps.resolve('Form'),
      ]);
      await windows.focus(window);
      await windows.setBounds(window, window.bounds);
      const hands = await input.hands('real', window, 'appkit');
      await hands.type('a');
      await hands.click({ x: 450, y: 300 }, { button: 'left', count: 2, modifiers: [] });
      await (
        await input.guard(() => {}, 30_000)
      )();
      await clipboard.writeText('x');
      await (await clipboard.lend('y', { handle: 0, pid: mac.form.pid, pastesApart: false })).giveBack(false);
      await overlay.show('dot', dot);
      await overlay.show('dot', dot);
      await overlay.hide('dot');
      await ocr.recognize(dot, { languages: [], accurate: true });
      return mac.clients().map(({ live }) => live);
    }
    await work();
    const held = await work();
    expect(held).toHaveLength(5);
    expect(await work()).toEqual(held);
  });

  test('is replaced when it misses a deadline', async () => {
    const helper = new Helper(mac.env, { deadlineMs: 4000 });
    mac.intercepts.set('CGEventCreate', () => new Promise(() => {}));
    const [hung, queued] = [helper.call('pointer'), helper.call('pointer')];
    await expect(hung).rejects.toThrow(/^timeout.*got no answer/);
    expect(await queued).toEqual({ x: 5, y: 5 });
    await helper.close();
    await expect.poll(mac.clients).toEqual([]);
  });

  test('goes on watching after a crash', async () => {
    let hints = 0;
    await mac.platform.tree.watch(await mac.window(), () => hints++);
    mac.intercepts.set('CGEventCreate', () => CRASH);
    await expect(mac.platform.input.pointer()).rejects.toThrow('crashed');
    await expect.poll(() => (mac.form.notify('AXValueChanged'), hints)).toBeGreaterThan(0);
  });

  test('refuses a method whose signature has changed, where calling it would crash', async () => {
    mac.intercepts.set('class_getInstanceMethod', () => Buffer.from('d16@0:8'));
    await expect(mac.platform.clipboard.readText()).rejects.toThrow(/^unsupported.*generalPasteboard/);
  });

  test('frees the input, lets go of the button and gives back the clipboard when deskhand is killed', async () => {
    mac.desktop.copy({ 'public.utf8-plain-text': 'theirs' });
    const script = `
      const { loadPlatform } = await import(${JSON.stringify(new URL('../../src/platform/load.ts', import.meta.url).href)});
      const { input, clipboard } = await loadPlatform(process.env);
      await Promise.all([input.guard(() => {}, 30000), clipboard.lend('ours', { handle: 0, pid: ${mac.form.pid} })]);
      const path = Array.from({ length: 999 }, (_, step) => ({ x: 900, y: 700 + (step % 2) }));
      await (await input.hands('real', undefined, 'unknown')).drag(path, { button: 'left', modifiers: ['meta'] });`;
    const deskhand = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script], {
      env: mac.env,
      stdio: 'inherit',
    });
    try {
      await expect.poll(() => mac.desktop.keysDown.size).toBe(2);
      expect(await mac.person.press('x')).toBe(false);
    } finally {
      deskhand.kill('SIGKILL');
      await once(deskhand, 'exit');
    }
    await expect.poll(mac.clients).toEqual([]);
    expect([mac.desktop.keysDown.size, await mac.person.press('x'), await mac.desktop.pasted()]).toEqual([
      0,
      true,
      'theirs',
    ]);
  });
});
