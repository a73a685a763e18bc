// The end-to-end tests again, on desktops that differ from the sandbox as real ones do.
import { describe, expect, test } from 'vitest';
import { isAvailable } from '../support/apps.ts';
import { useDesktop } from '../support/desktop.ts';
import { startApp } from '../support/process.ts';
import { agentOn } from '../support/session.ts';
import { startManager } from '../support/variant.ts';

const ROOT = new URL('../..', import.meta.url).pathname;
const VARIANTS = ['xfwm4,german,left-monitor', 'kwin,scale2,qt6', 'mutter,qt6,app-window'];
const FILES = ['forms', 'apps', 'browsers', 'pixels', 'guards'];
/** A file, a variant, and which of the file's tests. */
const RUNS = VARIANTS.flatMap((variant) => FILES.map((file) => [`e2e/${file}`, variant, '']));
const ELECTRON_RUNS = [
  ['e2e/forms', 'electron', 'chromium'],
  ...VARIANTS.map((variant) => ['stress/electron', variant, '']),
];

test.for([...RUNS, ...ELECTRON_RUNS])('%s on %s', async ([file, variant, pattern], { skip }) => {
  skip(`${file} ${variant}`.includes('electron') && !isAvailable('electron'), 'Electron is not installed');
  const env = { ...process.env, DESKHAND_TEST_VARIANT: variant };
  const args = ['run', '--root', ROOT, `test/${file}.test.ts`, `--testNamePattern=${pattern || '.'}`];
  const run = startApp(env, `${ROOT}node_modules/.bin/vitest`, args);
  expect(await run.exited, run.stdout() + run.stderr()).toBe(0);
});

describe('under Mutter', () => {
  const desktop = useDesktop({ windowManager: false });

  test('no second pointer is made, since it would crash the desktop', async () => {
    const mutter = desktop.own(await startManager(desktop.env, 'mutter'));
    for (let round = 0; round < 3; round++) {
      const [form, agent] = [await desktop.form('gtk3'), await agentOn(desktop)];
      const canvas = { window: form.title, target: '"Canvas"' };
      expect(await agent.refusal('click', { ...canvas, mode: 'background' })).toMatch(/^unsupported: .*GNOME/);
      await agent.call('click', canvas);
      await form.log.waitFor('pointer', 'down');
      await Promise.all([agent.stop(), form.stop()]);
    }
    expect([mutter.child.exitCode, mutter.child.signalCode]).toEqual([null, null]);
  });
});
