import { afterAll, beforeAll } from 'vitest';
import type { Picture } from '../../src/model/bitmap.ts';
import type { Point } from '../../src/model/geometry.ts';
import { pidOf } from '../../src/platform/linux/windows/clients.ts';
import { XConnection } from '../../src/platform/linux/x11/connection.ts';
import { loadPlatform } from '../../src/platform/load.ts';
import type { Platform } from '../../src/platform/platform.ts';
import { until, useDesktop } from './desktop.ts';
import { startManager } from './variant.ts';

/** Openbox as the sandbox has it, and Xfwm, which composites. */
export const MANAGERS = ['openbox', 'xfwm4'] as const;

/** A sandbox with the platform on it. */
export function usePlatform(manager: (typeof MANAGERS)[number] | 'none' = 'openbox') {
  const desktop = useDesktop({ windowManager: manager === 'openbox', size: { width: 1600, height: 900 } });
  let platform: Platform;
  beforeAll(async () => {
    if (manager === 'xfwm4') desktop.own(await startManager(desktop.env, manager));
    platform = await loadPlatform(desktop.env);
  });
  afterAll(() => platform?.close());

  const find = async (title: string) => (await platform.windows.list()).find((window) => window.title === title);
  const titled = (title: string) => until(() => find(title), `the window ${title}`);
  return {
    desktop,
    get platform() {
      return platform;
    },
    find,
    titled,
    async whileManagerIsStopped(work: (x: XConnection) => Promise<void>) {
      const x = await XConnection.open(desktop.env);
      const pid = await pidOf(x, (await x.numbers(x.root, '_NET_SUPPORTING_WM_CHECK'))[0]!);
      process.kill(pid, 'SIGSTOP');
      try {
        await work(x);
      } finally {
        process.kill(pid, 'SIGCONT');
        await x.close();
      }
    },
    /** A terminal in one colour. */
    async swatch(title: string, colour: string, geometry = '40x12+100+100', command = ['sleep', '600']) {
      const app = desktop.start('xterm', ['-T', title, '-bg', colour, '-geometry', geometry, '-e', ...command]);
      await until(async () => (await find(title))?.onScreen, `the terminal ${title}`);
      return { app, window: await titled(title) };
    },
  };
}

/** As "#rrggbb", at a global point. */
export function colourAt({ data, bounds, width }: Picture, { x, y }: Point): string {
  const at = ((y - bounds.y) * width + x - bounds.x) * 3;
  return `#${Buffer.from(data.subarray(at, at + 3)).toString('hex')}`;
}
