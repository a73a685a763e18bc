// Starts real apps on a sandbox desktop. The demo and the benchmark use this too, so it must not import vitest.
import { existsSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { ELECTRON_PROGRAM } from '../../scripts/electron.mjs';
import { homeOf, type Environment } from '../../src/model/environment.ts';
import { browserCommand, browserProfile, CHROMIUM_FLAGS, prepareHome, type Browser } from './home.ts';
import { startApp, until, type App } from './process.ts';
import { ORIGIN_X } from './variant.ts';
import { connectX, type XWindow } from './x11.ts';

export { prepareHome, type Browser } from './home.ts';

export interface WindowedApp extends App {
  /** The first window, as it was when it appeared. */
  window: XWindow;
}

function browser(name: Browser, home: string): string[] {
  const command = browserCommand(name);
  if (!command) throw new Error(`${name} is not installed, or only as a snap. See docs/sandbox.md.`);
  return [...command, ...browserProfile(name, mkdtempSync(join(home, `.${name}-`)))];
}

const OFFICE = ['soffice', '--nologo', '--norestore', '--nolockcheck'];

/** `window` matches the class and title of the app's main window. */
const APPS = {
  mousepad: { command: () => ['mousepad', '--disable-server'], window: /mousepad/i },
  calculator: { command: () => ['gnome-calculator'], window: /calculator/i },
  featherpad: { command: () => ['featherpad', '--standalone'], window: /featherpad/i },
  'gtk3-widget-factory': { command: () => ['gtk3-widget-factory'], window: /widget-?factory/i },
  'gtk4-widget-factory': { command: () => ['gtk4-widget-factory'], window: /widget-?factory/i },
  chromium: { command: (home: string) => browser('chromium', home), window: /chrom/i },
  firefox: { command: (home: string) => browser('firefox', home), window: /firefox/i },
  electron: { command: () => [ELECTRON_PROGRAM, ...CHROMIUM_FLAGS], window: /form-shell/ },
  calc: { command: () => [...OFFICE, '--calc'], window: /LibreOffice Calc|Text Import/ },
  writer: { command: () => [...OFFICE, '--writer'], window: /LibreOffice Writer/ },
  thunar: { command: () => ['thunar'], window: /thunar/i },
  xterm: { command: () => ['xterm'], window: /xterm/i },
};

export type AppName = keyof typeof APPS;
/** Set-up installs every app, except the browsers on Ubuntu. Electron comes with the stress tests, on x64. */
export function isAvailable(name: string): boolean {
  if (name === 'electron') return existsSync(ELECTRON_PROGRAM);
  return (name !== 'chromium' && name !== 'firefox') || browserCommand(name) !== undefined;
}

/** Waits until the app that `start` starts shows a new window whose class or title matches. */
export async function withWindow(env: Environment, pattern: RegExp, start: () => App): Promise<WindowedApp> {
  const x = await connectX(env);
  let app: App | undefined;
  try {
    let before = (await x.windows()).map(({ id }) => id);
    const started = (app = start());
    const isWanted = ({ id, className, title }: XWindow) =>
      !before.includes(id) && pattern.test(`${className} ${title}`);
    const window = await until(
      async () => {
        if (started.child.exitCode) throw new Error(`${started.child.spawnfile} failed: ${started.stderr()}`);
        const windows = await x.windows();
        // The id of a window that was just closing may be given to the new one.
        before = before.filter((id) => windows.some((other) => other.id === id));
        return windows.find(isWanted);
      },
      () => `a window matching ${pattern}. ${started.stderr()}`,
      55_000,
    );
    return { ...started, window };
  } catch (error) {
    await app?.stop();
    throw error;
  } finally {
    x.close();
  }
}

/** An X geometry's position is given in global points. */
const fromOrigin = (arg: string) => arg.replace(/(?<=^\d+x\d+\+)\d+/, (x) => String(Number(x) + ORIGIN_X));

/** Resolves once the app's window shows. A browser gets a fresh profile each time. */
export function launch(env: Environment, name: AppName, args: string[] = []): Promise<WindowedApp> {
  prepareHome(homeOf(env));
  const [program = '', ...flags] = APPS[name].command(homeOf(env));
  return withWindow(env, APPS[name].window, () => startApp(env, program, [...flags, ...args.map(fromOrigin)]));
}
