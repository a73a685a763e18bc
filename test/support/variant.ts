// How real desktops differ from the sandbox. DESKHAND_TEST_VARIANT names the differences to test under, with commas.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { Environment } from '../../src/model/environment.ts';
import { startSandbox, type Sandbox, type SandboxOptions } from '../../src/sandbox/sandbox.ts';
import { startApp, until } from './process.ts';
import { connectX } from './x11.ts';

/** Each of these composites. */
const MANAGERS = {
  xfwm4: ['xfwm4', '--compositor=on', '--sm-client-disable', '--vblank=off'],
  mutter: ['mutter', '--x11', '--sm-disable'],
  kwin: ['kwin_x11'],
};
const TRAITS = [
  'xfwm4',
  'mutter',
  'kwin',
  'left-monitor',
  'scale2',
  'german',
  'qt6',
  'app-window',
  'electron',
] as const;
export type Trait = (typeof TRAITS)[number];

const chosen = (process.env.DESKHAND_TEST_VARIANT ?? '').split(/[\s,]+/).filter(Boolean) as Trait[];
const unknown = chosen.find((trait) => !TRAITS.includes(trait));
if (unknown) throw new Error(`DESKHAND_TEST_VARIANT has "${unknown}". It takes: ${TRAITS.join(', ')}.`);

export const under = (trait: Trait) => chosen.includes(trait);
/** Screen pixels for each of an app's own. */
export const SCALE = under('scale2') ? 2 : 1;
export const MAIN_DISPLAY = under('scale2') ? { width: 2560, height: 1440 } : { width: 1920, height: 1080 };
/** The X server's x of the global origin. */
export const ORIGIN_X = under('left-monitor') ? 1024 : 0;
/** The least intrusive mode in which everything works: Mutter takes no aimed input. */
export const QUIET_MODE = under('mutter') ? 'auto' : 'background';
/** What a real app calls something, in the desktop's language. */
export const said = (english: string, german: string) => (under('german') ? german : english);

export async function startManager(env: Environment, name: keyof typeof MANAGERS) {
  const [program, ...args] = MANAGERS[name];
  const manager = startApp(env, program!, args);
  const x = await connectX(env);
  await until(
    async () => (await x.property(x.root, '_NET_SUPPORTING_WM_CHECK')).length > 0 && x.isComposited(),
    () => `${name} to composite. ${manager.stderr()}`,
    60_000,
  ).finally(x.close);
  return manager;
}

function addLeftMonitor(env: Environment, { width, height }: typeof MAIN_DISPLAY) {
  execFileSync('xrandr', ['--setmonitor', 'side', `${ORIGIN_X}/270x${height}/285+0+0`, 'none'], { env });
  execFileSync('xrandr', ['--setmonitor', '*main', `${width}/508x${height}/285+${ORIGIN_X}+0`, 'screen'], { env });
}

/** The locale is compiled here, so that the machine need not have it. */
function speakGerman(env: Environment): Environment {
  execFileSync('localedef', ['-i', 'de_DE', '-f', 'UTF-8', join(env.TMPDIR!, 'de_DE.UTF-8')]);
  return { LOCPATH: env.TMPDIR, LANG: 'de_DE.UTF-8', LANGUAGE: 'de' };
}

/** A sandbox with the chosen differences. One that asks for no window manager still gets none. */
export async function startVariant(options: SandboxOptions = {}): Promise<Sandbox> {
  const { size = MAIN_DISPLAY, windowManager = true } = options;
  const manager = windowManager ? chosen.find((trait) => trait in MANAGERS) : undefined;
  const sandbox = await startSandbox({
    ...options,
    size: { ...size, width: size.width + ORIGIN_X },
    windowManager: windowManager && !manager,
  });
  if (under('left-monitor')) addLeftMonitor(sandbox.env, size);
  const env = {
    ...sandbox.env,
    ...(under('scale2') && { GDK_SCALE: '2', QT_SCALE_FACTOR: '2' }),
    ...(under('german') && speakGerman(sandbox.env)),
    ...(under('qt6') && { FORM_QT: '6' }),
  };
  if (manager) await startManager(env, manager as keyof typeof MANAGERS);
  return { ...sandbox, env };
}
