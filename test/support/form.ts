// One form in every toolkit. It logs all that it receives, so that the app is the judge of an action.
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import type { Environment } from '../../src/model/environment.ts';
import { isAvailable, launch, withWindow, type Browser, type WindowedApp } from './apps.ts';
import { EventLog } from './event-log.ts';
import { startApp } from './process.ts';
import { under } from './variant.ts';
import { startWebServer } from './web.ts';

export const NATIVE_KINDS = ['gtk3', 'gtk4', 'qt'] as const;
export type FormKind = (typeof NATIVE_KINDS)[number] | Browser;
/** Those that can run on this machine. */
export const FORM_KINDS: FormKind[] = ([...NATIVE_KINDS, 'chromium', 'firefox'] as const).filter(isAvailable);

/** What the password field holds at first. It must never come back from deskhand. */
export const PASSWORD_MARKER = 'marker-7Qx9-hidden';

export interface FormOptions {
  /** The length of the list; 100 unless given. */
  rows?: number;
  /** `Form gtk3` and so on, unless given. A browser adds its own name. */
  title?: string;
  /** Added to the app's environment. */
  env?: Environment;
  /** Further arguments for a browser. */
  args?: string[];
}

export type Form = Awaited<ReturnType<typeof startForm>>;

interface Started {
  app: WindowedApp;
  log: EventLog;
  stop(): Promise<void>;
}

/** Does not wait for its window. */
export function startNativeForm(env: Environment, kind: FormKind, title: string, rows: number) {
  const script = fileURLToPath(new URL(`../fixtures/form/form_${kind}.py`, import.meta.url));
  const app = startApp(env, '/usr/bin/python3', ['-B', script, title, String(rows), PASSWORD_MARKER]);
  const log = new EventLog((line) => app.child.stdin.write(`${line}\n`), app.stderr);
  createInterface(app.child.stdout).on('line', (line) => log.add(JSON.parse(line)));
  return { ...app, log };
}

async function startNative(env: Environment, kind: FormKind, title: string, rows: number): Promise<Started> {
  let form!: ReturnType<typeof startNativeForm>;
  const app = await withWindow(env, new RegExp(`form-${kind}`), () => (form = startNativeForm(env, kind, title, rows)));
  return { app, log: form.log, stop: app.stop };
}

async function startPage(
  env: Environment,
  browser: Browser,
  title: string,
  rows: number,
  args: string[],
): Promise<Started> {
  // In the address the marker would show on screen.
  const server = await startWebServer({ '/password': PASSWORD_MARKER });
  const query = new URLSearchParams({ title, rows: String(rows) });
  try {
    const bare = browser === 'chromium' && under('app-window') ? '--app=' : '';
    const program = browser === 'chromium' && under('electron') ? 'electron' : browser;
    const app = await launch(env, program, [...args, `${bare}${server.url}/form?${query}`]);
    return { app, log: server.log, stop: () => app.stop().then(server.stop) };
  } catch (error) {
    await server.stop();
    throw error;
  }
}

/** Resolves once the form shows and takes commands. */
export async function startForm(desktopEnv: Environment, kind: FormKind, options: FormOptions = {}) {
  const { rows = 100, title = `Form ${kind}`, args = [] } = options;
  const env = { ...desktopEnv, ...options.env };
  const { app, log, stop } = await (kind === 'chromium' || kind === 'firefox'
    ? startPage(env, kind, title, rows, args)
    : startNative(env, kind, title, rows));
  await log.waitFor('ready').catch((error) => stop().then(() => Promise.reject(error)));
  await log.state();
  log.clear();
  return {
    ...app,
    kind,
    title,
    log,
    stop,
    state: () => log.state(),
    /** Puts a button "Inserted" ahead of OK. */
    insertButton: () => log.command('insert_button'),
    removeOk: () => log.command('remove_ok'),
    /** Shows a button "Late" after the delay. */
    showLater: (delayMs: number) => log.command('show_later', delayMs),
    /** Opens and focuses a window "Thief" with a field "Loot". */
    stealFocus: () => log.command('steal_focus'),
    /** Changes the label that says "Idle" at first. */
    setStatus: (text: string) => log.command('set_status', text),
    /** A native form freezes or dies while it handles its next such event. */
    failAfter: (event: string, signal: 'SIGSTOP' | 'SIGKILL') => log.command('fail_after', event, signal),
    /** From now on that label changes 20 times a second. */
    tick: () => log.command('tick'),
  };
}
