import { existsSync } from 'node:fs';
import { resolvePath } from '../../model/environment.ts';
import { DeskhandError, ignoring } from '../../model/errors.ts';
import { quote } from '../../model/quote.ts';
import type { WindowInfo } from '../../model/results.ts';
import type { App, SystemWindow } from '../../model/window.ts';
import { Look } from '../../perceive/look.ts';
import { NotYet } from '../../perceive/patience.ts';
import { answersTo, sameWindow } from '../../perceive/viewpoint.ts';
import { isHostWindow } from '../../safety/host-window.ts';
import type { Deed } from '../path.ts';
import type { Scene } from '../scene.ts';

/** An app that is running may take what it is asked to open with no sign of it, such as a file that is open already. */
const HANDOVER_MS = 5000;
const TREE_MS = 1000;
const URL_PATTERN = /^[a-z][a-z0-9+.-]+:/i;

export interface LaunchOptions {
  /** URLs and files. */
  open?: string[];
  args?: string[];
}

export interface Launched {
  pid?: number;
  windows: WindowInfo[];
}

function toOpen(scene: Scene, item: string): string {
  const path = resolvePath(item.trim(), scene.eyes.cwd, scene.eyes.env);
  if (existsSync(path)) return path;
  if (URL_PATTERN.test(item.trim())) return item.trim();
  throw new DeskhandError('not_found', `there is no file ${quote(path)}. A URL needs its scheme, as in https://.`);
}

async function appFor(scene: Scene, query: string | undefined, look: Look, attaching: boolean): Promise<App> {
  const { apps } = scene.eyes.platform;
  if (query === undefined || /^(default )?(web )?browser$/i.test(query.trim())) return apps.defaultBrowser();
  const running = attaching ? look.windows.find(({ app }) => answersTo(app, query)) : undefined;
  return running?.app ?? apps.resolve(query);
}

function isOf(app: App, window: Pick<SystemWindow, 'app'>): boolean {
  return [app.id, ...app.aliases].some((name) => answersTo(window.app, name));
}

/** Refuses the app that the agent runs in, unless another process of it can be attached to. Gives the pids to pass over. */
async function guardHost(scene: Scene, app: App, look: Look, attaching: boolean): Promise<Set<number>> {
  const { policy } = scene.actor;
  const identity = await scene.actor.identity();
  const windows = look.windows.filter((window) => isOf(app, window));
  // On macOS a host may run without a window.
  const running = windows.length > 0 ? windows : [{ pid: 0, app }];
  const verdicts = await Promise.all(running.map((window) => isHostWindow(window, identity)));
  const hosts = running.filter((_, index) => verdicts[index]);
  const hasAnother = attaching && running.some((window, index) => !verdicts[index] && window.app.id === app.id);
  // Whether a second start makes a process of its own, or hands over to the host, cannot be known beforehand.
  if (hosts.length > 0 && !hasAnother) {
    const pass = await scene.actor.enterGate();
    pass.leave(false);
    policy.checkLaunchOfHost(app, identity, pass);
    return new Set();
  }
  return new Set(hosts.map(({ pid }) => pid));
}

async function start(
  scene: Scene,
  app: App,
  before: Look,
  options: Required<LaunchOptions>,
): Promise<SystemWindow | undefined> {
  const pids = new Set<number | undefined>();
  const belongs = (window: Pick<SystemWindow, 'pid' | 'app'>): boolean => pids.has(window.pid) || isOf(app, window);
  const { shield } = scene.actor.stage;
  await Promise.all([
    scene.stirrings.watchWindows(),
    scene.mode === 'foreground' ? shield.lower() : shield.raise(belongs),
  ]);
  scene.signal.throwIfAborted();
  const launch = await scene.eyes.platform.apps.launch(app, { ...options, cwd: scene.eyes.cwd });
  pids.add(launch.pid);
  let failure: string | undefined;
  void launch.failure.then((cause) => (failure = cause));

  const wasRunning = before.windows.some(belongs);
  const isNew = (window: SystemWindow): boolean =>
    !before.windows.some((old) => sameWindow(old, window) && old.title === window.title);
  return scene.wait(async (look, waitedMs) => {
    const window = look.windows.find((other) => belongs(other) && isNew(other));
    if (window || (wasRunning && waitedMs > HANDOVER_MS && !failure)) return window;
    if (failure) throw new DeskhandError('not_actionable', `${quote(app.name)} did not start: ${failure}`);
    return new NotYet(
      () =>
        new DeskhandError(
          'timeout',
          `${quote(app.name)} was started, but has shown no window in ${scene.timeoutMs} ms. See list_windows before starting it again.`,
        ),
    );
  });
}

/** A window shows a moment before its app answers for it. */
async function treeReady(scene: Scene, window: SystemWindow): Promise<void> {
  const ready = scene.wait(async (look) => {
    const reading = await look.tree(window).catch(ignoring('stale', 'timeout'));
    const settled = reading && (reading.root.children.length > 0 || reading.toolkit === 'unknown');
    return settled || new NotYet(() => new DeskhandError('timeout', 'its tree is not ready'));
  }, TREE_MS);
  await ready.catch(ignoring('timeout', 'unsupported'));
}

export async function launchApp(
  scene: Scene,
  query: string | undefined,
  { open = [], args = [] }: LaunchOptions,
): Promise<Deed & Launched> {
  if (query === undefined && open.length === 0)
    throw new DeskhandError('invalid', 'give an app, or URLs to open in the default browser.');
  const items = open.map((item) => toOpen(scene, item));
  const before = await Look.take(scene.eyes, scene.signal);
  const attaching = items.length === 0 && args.length === 0;
  const app = await appFor(scene, query, before, attaching);
  scene.actor.policy.checkApp(app);
  const hostPids = await guardHost(scene, app, before, attaching);
  const isUsable = (window: SystemWindow): boolean => window.app.id === app.id && !hostPids.has(window.pid);
  const attached = attaching && before.windows.some(isUsable);
  const opened = attached ? undefined : await start(scene, app, before, { open: items, args });
  if (opened) await treeReady(scene, opened);

  const look = await Look.take(scene.eyes, scene.signal);
  const windows = look.windows.filter((window) => isUsable(window) || window.pid === opened?.pid);
  const main = (opened && look.window(opened.handle)) ?? windows[0];
  if (main) scene.eyes.viewpoint.workIn(main, look.windows);
  if (main && scene.mode === 'foreground') await scene.eyes.platform.windows.focus(main);
  return {
    summary: `${attached ? 'attached to' : 'launched'} ${quote(app.name)}`,
    outcome: attached || opened ? 'confirmed' : 'unconfirmed',
    subject: main && { window: main, label: look.name(main), toolkit: 'unknown', ancestors: [] },
    inForeground: scene.mode === 'foreground',
    pid: main?.pid,
    windows: windows.map((window) => look.info(window)),
  };
}
