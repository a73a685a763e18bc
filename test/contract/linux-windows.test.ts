import { execFileSync } from 'node:child_process';
import { describe, expect, test, vi } from 'vitest';
import { centreOf } from '../../src/model/geometry.ts';
import { colourAt, MANAGERS, usePlatform } from '../support/linux-platform.ts';

describe.each(MANAGERS)('windows under %s', (manager) => {
  const on = usePlatform(manager);
  const run = (program: string, ...args: (string | number)[]) =>
    execFileSync(program, args.map(String), { env: on.desktop.env, encoding: 'utf8' });

  test('lists front to back, with the true pid, bounds and focus', async () => {
    const person = await on.desktop.person();
    const back = await on.swatch('back é', 'red');
    const front = await on.swatch('front', 'blue', '40x12+150+150');
    run('xprop', '-id', back.window.handle, '-f', '_NET_WM_PID', '32c', '-set', '_NET_WM_PID', 2);
    await on.platform.windows.focus(back.window);

    const [first, second] = await on.platform.windows.list();
    expect(first).toMatchObject({ title: 'back é', pid: back.app.pid, focused: true, kind: 'window', workspace: 1 });
    expect(second).toMatchObject({ title: 'front', pid: front.app.pid, focused: false, onScreen: true });
    const focused = (await person.focus())!;
    expect(focused.id).toBe(back.window.handle);
    expect(first!.bounds).toEqual(await person.bounds(focused));
    expect(await on.platform.windows.at(centreOf(first!.bounds))).toEqual({ pid: back.app.pid, handle: focused.id });
    expect(await on.platform.windows.at({ x: 1500, y: 800 })).toBeUndefined();
  });

  test.each(['calculator', 'gtk3-widget-factory', 'featherpad'] as const)(
    'bounds round-trip for %s, maximised',
    async (name) => {
      const person = await on.desktop.person();
      await person.maximize((await on.desktop.launch(name)).window);
      const bounds = { x: 60, y: 50, width: 1500, height: 820 };
      await on.platform.windows.setBounds((await on.platform.windows.list())[0]!, bounds);
      await expect.poll(async () => (await on.platform.windows.list())[0]?.bounds).toEqual(bounds);
    },
  );

  test('minimizes, restores and closes, and a closed window is stale', async () => {
    const { windows, capture } = on.platform;
    const { app, window } = await on.swatch('one', 'red');
    await windows.minimize(window);
    await expect.poll(() => on.find('one')).toMatchObject({ minimized: true, onScreen: false });
    await expect(capture.window(window)).rejects.toThrow(/not_actionable.*minimized/);
    await windows.restore(window);
    await expect.poll(() => on.find('one')).toMatchObject({ minimized: false, onScreen: true });
    await windows.close(window);
    await app.exited;
    // The next program gets the same window number.
    await on.swatch('two', 'blue');
    await expect(windows.close(window)).rejects.toThrow(/^stale/);
  });

  test('focuses a window on another workspace', async () => {
    const { window } = await on.swatch('away', 'red');
    run('xdotool', 'set_num_desktops', 2, 'set_desktop_for_window', window.handle, 1);
    await expect.poll(() => on.find('away')).toMatchObject({ workspace: 2, onScreen: false, minimized: false });
    await on.platform.windows.focus(window);
    expect(await on.find('away')).toMatchObject({ workspace: 2, onScreen: true, focused: true });
    run('xdotool', 'set_desktop', 0);
  });

  test('hints at new and renamed windows', async () => {
    const listener = vi.fn();
    const stop = await on.platform.windows.watch(listener);
    const { window } = await on.swatch('named', 'red');
    await expect.poll(() => listener.mock.calls.length).toBeGreaterThan(0);
    let title;
    listener.mockImplementation(async () => (title = (await on.platform.windows.list())[0]?.title));
    run('xdotool', 'set_window', '--name', 'renamed', window.handle);
    await expect.poll(() => title).toBe('renamed');
    stop();
  });

  test('counts from the main monitor when another is to its left', async () => {
    const { window } = await on.swatch('left', '#ff0000');
    run('xrandr', '--setmonitor', 'side', '600/100x700/100+0+0', 'screen');
    run('xrandr', '--setmonitor', '*main', '1000/100x900/100+600+0', 'none');
    const { windows, capture } = on.platform;
    expect(await windows.displays()).toMatchObject([
      { name: 'main', main: true, bounds: { x: 0, y: 0, width: 1000, height: 900 } },
      { name: 'side', main: false, bounds: { x: -600, y: 0, width: 600, height: 700 } },
    ]);
    await windows.setBounds(window, { ...window.bounds, x: -400, y: 600 });
    expect((await on.titled('left')).bounds).toMatchObject({ x: -400, y: 600 });
    expect((await windows.at({ x: -390, y: 610 }))?.handle).toBe(window.handle);
    const shot = () => capture.region({ x: -700, y: 500, width: 900, height: 300 });
    await expect.poll(async () => colourAt(await shot(), { x: -300, y: 690 })).toBe('#ff0000');
    expect(colourAt(await shot(), { x: -300, y: 710 })).toBe('#000000');
  });

  test('a window that its app has closed is gone before the window manager knows', async () => {
    const { window } = await on.swatch('closing', 'red');
    await on.whileManagerIsStopped(async (x) => {
      await x.call('UnmapWindow', window.handle);
      expect(await on.find('closing')).toBeUndefined();
    });
  });
});

describe('windows without a window manager', () => {
  const on = usePlatform('none');

  test('are listed, focused, moved and closed', async () => {
    const { windows, health } = on.platform;
    const { app, window } = await on.swatch('bare', 'red');
    await on.swatch('other', 'blue');
    await windows.focus(window);
    const bounds = { x: 300, y: 200, width: 400, height: 300 };
    await windows.setBounds(window, bounds);
    expect(await windows.list()).toMatchObject([{ title: 'bare', focused: true, bounds }, { title: 'other' }]);
    await expect(windows.minimize(window)).rejects.toThrow(/^unsupported/);
    expect(await health.checks()).toContainEqual(expect.objectContaining({ name: 'windows', status: 'limited' }));
    await windows.close(window);
    await app.exited;
  });
});
