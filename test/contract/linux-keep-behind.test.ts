import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sleep } from '../../src/model/time.ts';
import { prepareHome } from '../support/apps.ts';
import { until } from '../support/desktop.ts';
import { MANAGERS, usePlatform } from '../support/linux-platform.ts';
import { ask, connectX } from '../support/x11.ts';

describe.each(MANAGERS)('keepBehind under %s', (manager) => {
  const on = usePlatform(manager);
  let terminals = 0;

  /** A person in a terminal that records their keys. */
  async function personAtWork({ maximised = true } = {}) {
    const person = await on.desktop.person();
    const file = join(on.desktop.home, `typed-${++terminals}`);
    await on.swatch('mine', 'white', '40x12+1200+600', ['sh', '-c', 'stty raw; exec cat > "$0"', file]);
    const terminal = (await person.windows()).find(({ title }) => title === 'mine')!;
    if (maximised) await person.maximize(terminal);
    await person.activate(terminal);
    const holders = async () => [(await person.focus())?.title, (await person.topWindow())?.title];
    return { person, terminal, holders, received: () => readFileSync(file, 'utf8') };
  }

  async function keep(belongs: Parameters<typeof on.platform.windows.keepBehind>[0]) {
    const release = await on.platform.windows.keepBehind(belongs);
    on.desktop.own({ stop: async () => void (await release()) });
    return release;
  }

  /** As an app does it, which is not as a task bar does. */
  async function activateItself(handle: number) {
    const { client, root, close } = await connectX(on.desktop.env);
    const type = await ask(client, 'InternAtom', false, '_NET_ACTIVE_WINDOW');
    await ask(client, 'SendClientMessage', root, handle, type, 32, [1, 0, 0, 0, 0]);
    await ask(client, 'SetInputFocus', handle, 2);
    close();
  }

  test.each(['gtk3', 'gtk4', 'qt'] as const)('a new %s window that demands the focus gets no key', async (kind) => {
    const form = await on.desktop.form(kind);
    const { person, holders, received } = await personAtWork();
    await keep(({ pid }) => pid === form.pid);
    const stopTyping = person.keepTyping(3);
    await form.stealFocus();
    await on.titled('Thief');
    await expect.poll(holders).toEqual(['mine', 'mine']);
    const typed = await stopTyping();
    await expect.poll(received).toBe(typed);
    expect(form.log.all('key')).toEqual([]);
  });

  test('a launched app stays behind', async () => {
    prepareHome(on.desktop.home);
    const { person, holders, received } = await personAtWork();
    const app = await on.platform.apps.resolve('Mousepad');
    await keep((window) => window.app.id === app.id);
    const stopTyping = person.keepTyping(3);
    const { pid } = await on.platform.apps.launch(app, { open: [], args: [], cwd: on.desktop.home });
    on.desktop.own({ stop: async () => void process.kill(pid!) });
    await until(async () => (await on.platform.windows.list()).some((window) => window.pid === pid), 'Mousepad');
    await expect.poll(holders).toEqual(['mine', 'mine']);
    const typed = await stopTyping();
    await expect.poll(received).toBe(typed);
  });

  test('keys pressed while deskhand is too busy to give the focus back still arrive', async () => {
    const { window } = await on.swatch('thief', 'red');
    const { holders, received } = await personAtWork();
    const release = await keep(({ pid }) => pid === window.pid);
    execFileSync('xdotool', ['windowfocus', String(window.handle), 'type', 'Not lost!'], { env: on.desktop.env });
    await expect.poll(received).toBe('Not lost!');
    await expect.poll(holders).toEqual(['mine', 'mine']);
    expect(await release()).toBeGreaterThan(0);
  });

  test('a deskhand that is being suspended traps no more keys', async () => {
    const file = join(on.desktop.home, 'other');
    const { window } = await on.swatch('other', 'red', '40x12+9+9', ['sh', '-c', 'stty raw; exec cat > "$0"', file]);
    const { person } = await personAtWork();
    const load = join(import.meta.dirname, '../../src/platform/load.ts');
    // The system does not let Ctrl+Z stop a process that has no terminal, so this one stops itself afterwards.
    const script = `import(process.argv[1]).then(async ({ loadPlatform }) => {
      const { windows } = await loadPlatform(process.env);
      await windows.keepBehind(() => true);
      process.once('SIGTSTP', () => windows.list().then(() => (console.log('stopping'), process.kill(process.pid, 'SIGSTOP'))));
      process.kill(process.pid, 'SIGTSTP');
    })`;
    const deskhand = on.desktop.start(process.execPath, ['--import', import.meta.resolve('tsx'), '-e', script, load]);
    on.desktop.own({ stop: async () => void deskhand.child.kill('SIGKILL') });
    await until(() => deskhand.stdout().includes('stopping'));
    await person.activate({ id: window.handle, title: 'other', className: '' });
    await person.type('free');
    await expect.poll(() => readFileSync(file, 'utf8')).toBe('free');
  });

  test('a window that activates itself is put back, until the release', async () => {
    const { window } = await on.swatch('thief', 'red');
    const { holders } = await personAtWork();
    expect(await (await keep(() => true))()).toBe(0);
    const release = await keep(({ pid }) => pid === window.pid);
    await activateItself(window.handle);
    await expect.poll(holders).toEqual(['mine', 'mine']);
    expect(await release()).toBeGreaterThan(0);
    await activateItself(window.handle);
    await expect.poll(async () => (await holders())[0]).toBe('thief');
  });

  test.each([
    ['stays where it is follows the mouse', false, 'target'],
    ['is about to rise has not followed the mouse', true, 'mine'],
  ])('focus that goes to the window under a moving pointer that %s', async (_, rises, holder) => {
    const { window } = await on.swatch('target', 'red');
    const { person, holders } = await personAtWork({ maximised: false });
    const release = await keep(({ pid }) => pid === window.pid);
    // As on a busy machine, the window manager is late in telling of the new order.
    await on.whileManagerIsStopped(async (x) => {
      if (rises) await x.message(x.root, 0x18_0000, window.handle, '_NET_ACTIVE_WINDOW', [1, 0]);
      await person.move(window.bounds.x + 50, window.bounds.y + 50);
      await x.call('SetInputFocus', window.handle, 2);
      await sleep(50);
    });
    await release();
    await expect.poll(holders).toEqual([holder, 'mine']);
  });

  test.each(['a click', 'Alt+Tab', 'the task bar'])('a person who switches by %s is let be', async (way) => {
    const { window } = await on.swatch('target', 'red');
    const { person, holders } = await personAtWork({ maximised: false });
    const release = await keep(({ pid }) => pid === window.pid);
    if (way === 'a click') await person.click(window.bounds.x + 50, window.bounds.y + 50);
    else if (way === 'the task bar') await person.activate({ id: window.handle, title: 'target', className: '' });
    else {
      await person.hold('alt');
      const before = await on.platform.capture.region({ x: 600, y: 350, width: 400, height: 200 });
      await person.press('Tab');
      await until(
        async () => !Buffer.from(before.data).equals((await on.platform.capture.region(before.bounds)).data),
        'the switcher',
      );
      await person.release('alt');
    }
    await expect.poll(holders).toEqual(['target', 'target']);
    expect(await release()).toBe(0);
    expect(await holders()).toEqual(['target', 'target']);
  });
});
