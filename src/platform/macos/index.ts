import type { Environment } from '../../model/environment.ts';
import type { Platform } from '../platform.ts';
import { createApps } from './apps.ts';
import { createCapture } from './capture.ts';
import { createClipboard } from './clipboard.ts';
import { createHealth } from './health.ts';
import { Helper } from './helper.ts';
import { createInput } from './input.ts';
import { createOverlay } from './overlay.ts';
import { createTree } from './tree.ts';
import { createVoice } from './voice.ts';
import { createWindows } from './windows.ts';

const IDLE_MS = 120_000;

export function createMacPlatform(env: Environment): Platform {
  // A helper does one thing at a time, so whatever must not wait for an app, or keep one waiting, has its own.
  const helpers = {
    main: new Helper(env, { deadlineMs: 12_000 }),
    taps: new Helper(env, { deadlineMs: 5000, idleMs: IDLE_MS }),
    pasteboard: new Helper(env, { deadlineMs: 12_000, idleMs: IDLE_MS, lingers: true }),
    panels: new Helper(env, { deadlineMs: 8000 }),
    // Vision compiles its model the first time that it is used.
    vision: new Helper(env, { deadlineMs: 90_000, idleMs: IDLE_MS }),
  };
  const overlay = createOverlay(helpers.panels);
  return {
    system: 'macos',
    windows: createWindows(env, helpers.main),
    tree: createTree(helpers.main),
    input: createInput(helpers.main, helpers.taps),
    capture: createCapture(env, helpers.main, overlay),
    clipboard: createClipboard(helpers.pasteboard),
    apps: createApps(env, helpers.main),
    ocr: { recognize: (bitmap, options) => helpers.vision.call('recognize', bitmap, options) },
    overlay,
    voice: createVoice(env),
    health: createHealth(env),
    async close() {
      await Promise.all(Object.values(helpers).map((helper) => helper.close()));
    },
  };
}
