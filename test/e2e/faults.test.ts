// What a call answers, and what is left behind, when something breaks in the middle of it.
import { execFileSync, spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { existsSync, mkdtempSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { grantControl } from '../../src/safety/controls.ts';
import { refOf, runCli, startAgent } from '../support/agent.ts';
import { until, useDesktop } from '../support/desktop.ts';
import { startForm, type Form } from '../support/form.ts';
import { displayState } from '../support/input.ts';
import { agentOn, CHROMIUM_EXPOSED } from '../support/session.ts';
import { startWebServer } from '../support/web.ts';

const desktop = useDesktop();
const ok = (form: Form) => ({ window: form.title, target: 'button "OK"' });
const WAS_SENT = /^(clicked|inserted|typed|pasted) |ha(d|ve) been sent/;

test('an app that freezes on an action got it once, is told so, and holds up no other', async () => {
  const [form, other, agent] = await Promise.all([desktop.form('gtk3'), desktop.form('qt'), agentOn(desktop)]);
  await form.failAfter('click', 'SIGSTOP');
  expect(await agent.call('click', ok(form))).toMatch(/^clicked .*no change observed\nnote: its effect could not be/);
  expect(await agent.refusal('click', ok(form))).not.toMatch(WAS_SENT);
  await agent.call('type_text', { window: other.title, target: 'textbox "Name"', text: 'alive' });
  expect(await other.state()).toMatchObject({ Name: 'alive' });
  process.kill(form.pid, 'SIGCONT');

  await form.failAfter('change', 'SIGSTOP');
  const typing = await agent.attempt('type_text', { window: form.title, target: 'textbox "Name"', text: 'once' });
  process.kill(form.pid, 'SIGCONT');
  expect(typing.text).toMatch(WAS_SENT);
  await expect.poll(form.state).toMatchObject({ Name: 'once' });
  expect(form.log.all('click')).toHaveLength(1);
  expect(await agent.call('snapshot')).toContain('="once"');
});

test.each([
  ['gtk3', 'click', { target: 'checkbox "Subscribe"' }],
  ['qt', 'click', { target: 'checkbox "Subscribe"' }],
  ['gtk3', 'type_text', { target: 'textbox "Notes"', text: 'é'.repeat(500), method: 'keys' }],
] as const)('%s that crashes on %s is not said to have got nothing', async (kind, tool, args) => {
  const [form, agent] = await Promise.all([desktop.form(kind), agentOn(desktop)]);
  await form.failAfter('change', 'SIGKILL');
  const { text } = await agent.attempt(tool, { window: form.title, ...args });
  await form.exited;
  expect(text).toMatch(tool === 'click' ? /^clicked / : WAS_SENT);
  await expect.poll(() => agent.call('list_windows')).not.toContain(form.title);
});

test('a label that ticks confirms nothing, and hides nothing', async () => {
  const [form, agent] = await Promise.all([desktop.form('gtk3'), agentOn(desktop)]);
  await form.tick();
  expect(await agent.call('click', ok(form))).toMatch(/no change observed\nnote: .*"Tick \d+".* keeps changing/);
  const reply = await agent.call('click', { target: 'checkbox "Subscribe"' });
  expect(reply).toMatch(/~ checkbox "Subscribe" e\d+ checked/);
  expect(reply).not.toContain('no change observed');
  expect(form.log.all('click')).toHaveLength(1);
});

test('the ref of a row that has scrolled away still reaches it', async () => {
  const [form, agent] = await Promise.all([desktop.form('gtk3'), agentOn(desktop)]);
  const target = refOf(await agent.call('find', { window: form.title, target: 'row "Row 80"' }), 'Row 80');
  await agent.call('click', { target });
  await expect.poll(form.state).toMatchObject({ Rows: 'Row 80' });
});

test.each([
  ['gtk3', 'row'],
  ['qt', 'listitem'],
] as const)('a row of a long %s list is not acted on while it has a namesake', async (kind, role) => {
  const [form, agent] = await Promise.all([desktop.form(kind, { rows: 16_000 }), agentOn(desktop)]);
  for (const target of [`${role} /^Row 1(1|5)000$/`, `${role} /^Row (2|9000)$/`, '/^Row (900|15000)$/'])
    expect(await agent.refusal('click', { window: form.title, target })).toMatch(/^ambiguous: .* 2 matches/);
  expect(form.log.all('change', 'Rows')).toEqual([]);
  await agent.call('click', { target: '"Row 10100"' });
  await expect.poll(form.state).toMatchObject({ Rows: 'Row 10100' });
});

test('doctor tells what to do about each check that needs the missing display', async () => {
  const { stdout } = await runCli({ ...desktop.env, DISPLAY: 'nonsense' }, 'doctor');
  for (const name of ['windows', 'capture', 'input'])
    expect(stdout).toMatch(new RegExp(`^failed +${name} .*without a display. Fix: .*DISPLAY.*--sandbox`, 'm'));
});

test('doctor gives the cause and the fix of a missing bus, each once', async () => {
  const nowhere = `unix:path=${desktop.home}/no-bus`;
  const { stdout } = await runCli(
    { ...desktop.env, DBUS_SESSION_BUS_ADDRESS: nowhere, AT_SPI_BUS_ADDRESS: nowhere },
    'doctor',
  );
  expect(stdout).toMatch(
    /^failed +accessibility +the accessibility bus cannot be reached .* Fix: Install at-spi2-core/m,
  );
  expect(stdout.match(/Install at-spi2-core/g)).toHaveLength(1);
});

test('a kill while typing on borrowed keys leaves the keymap and the devices as they were', async () => {
  const [form, agent] = await Promise.all([desktop.form('gtk3'), agentOn(desktop)]);
  const state = () => displayState(desktop);
  // What earlier servers left is put back by their janitors.
  await expect.poll(state).toMatchObject({ records: [] });
  const found = await state();
  const text = 'żółć Привет '.repeat(3000);
  const typing = agent.attempt('type_text', { window: form.title, target: 'textbox "Notes"', text, method: 'keys' });
  await form.log.waitFor('change', 'Notes');
  process.kill(agent.pid, 'SIGKILL');
  await expect(typing).rejects.toThrow(/closed/i);
  await expect.poll(state).toEqual(found);
});

test('too long a text is refused, and too long a message ends the server rather than leave it deaf', async () => {
  const agent = await agentOn(desktop);
  const huge = agent.attempt('type_text', { text: '語'.repeat(4_000_000) }, { timeout: 20_000 });
  expect((await huge).text).toMatch(/^invalid: at most 2000000 characters/);
  expect(await agent.call('list_displays')).toContain('main');
  await expect(agent.attempt('type_text', { text: 'a'.repeat(65 * 2 ** 20) })).rejects.toThrow(/closed|EPIPE/i);
});

test('the server outlives its accessibility bus', async () => {
  const [form, agent] = await Promise.all([desktop.form('gtk3'), agentOn(desktop)]);
  await agent.call('click', ok(form));
  const waiting = agent.attempt('wait_for', { target: 'button "Late"', timeoutMs: 1500 });
  const pidOfLauncher = ['org.freedesktop.DBus.GetConnectionUnixProcessID', 'string:org.a11y.Bus'];
  const reply = execFileSync('dbus-send', ['--print-reply', '--dest=org.freedesktop.DBus', '/', ...pidOfLauncher], {
    env: desktop.env,
  });
  process.kill(Number(/uint32 (\d+)/.exec(String(reply))![1]), 'SIGTERM');
  expect((await waiting).isError).toBe(true);

  // An app that has not joined the new bus still takes keys.
  await agent.call('press_key', { keys: 'F7' });
  await expect.poll(() => form.log.all('key').map(({ value }) => value)).toEqual(['F7']);
  const next = await desktop.form('gtk3', { title: 'Next' });
  await agent.call('click', ok(next));
  await next.log.waitFor('click', 'OK');
});

test('the server outlives its display, in the middle of typing', async () => {
  const number = await until(() => [randomInt(20_000, 30_000)].find((n) => !existsSync(`/tmp/.X${n}-lock`)));
  const env = { ...desktop.env, DISPLAY: `:${number}` };
  const startDisplay = async () => {
    const server = desktop.start('Xvfb', [env.DISPLAY, '-displayfd', '1', '-nolisten', 'tcp', '-noreset']);
    await until(server.stdout, 'the display');
    desktop.own({ stop: async () => void (server.child.kill(), await server.exited) });
    await until(desktop.start('openbox', ['--sm-disable', '--startup', 'echo ready'], env).stdout, 'Openbox');
    return { server, form: desktop.own(await startForm(env, 'gtk3')) };
  };
  await grantControl(env);
  const [first, agent] = [await startDisplay(), desktop.own(await startAgent(env))];
  const notes = { window: first.form.title, target: 'textbox "Notes"' };
  await agent.call('type_text', { ...notes, text: 'one', method: 'paste' });
  first.form.log.clear();
  const typing = agent.refusal('type_text', { ...notes, text: 'é'.repeat(50_000), method: 'keys' });
  await first.form.log.waitFor('change', 'Notes');
  first.server.child.kill();
  expect(await typing).toMatch(WAS_SENT);
  await first.server.exited;
  expect(await agent.refusal('list_windows')).toMatch(/^unsupported: display .* is unreachable/);

  const { form } = await startDisplay();
  await agent.call('type_text', { ...notes, text: 'é', method: 'keys' });
  await agent.call('type_text', { ...notes, text: 'two', method: 'paste' });
  expect(await form.state()).toMatchObject({ Notes: 'étwo' });
});

// The tiny disk is mounted where only the server sees it, which needs user namespaces.
const canMount = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'tmpfs', '/tmp']).status === 0;
test.runIf(canMount)('a full disk stops no action, and leaves no broken file', async () => {
  const form = await desktop.form('gtk3');
  const disk = mkdtempSync(join(desktop.home, 'disk-'));
  const fill = 'mount -t tmpfs -o size=64k tmpfs "$HOME" && head -c 65536 /dev/zero >"$HOME/full" && exec "$@"';
  const namespace = process.getuid!() === 0 ? ['-m'] : ['-cm', '--keep-caps'];
  const through = ['unshare', ...namespace, 'sh', '-c', fill, 'sh'];
  const agent = desktop.own(await startAgent({ ...desktop.env, HOME: disk, TMPDIR: disk }, { through }));

  await agent.call('type_text', { window: form.title, target: 'textbox "Name"', text: 'Ada', method: 'paste' });
  expect(await form.state()).toMatchObject({ Name: 'Ada' });
  expect(await agent.call('read_text', { ocr: true })).toContain('Subscribe');
  expect(await agent.refusal('screenshot', { save: join(disk, 'shot.png') })).toContain('no space left');
  expect(readdirSync(`/proc/${agent.pid}/root${disk}`)).not.toContain('shot.png');

  const lines = Array.from({ length: 300 }, (_, index) => `<a href=#>link ${index}</a>`).join(' ');
  const page = `<title>Long</title><button onclick="more.hidden = false">More</button><p hidden id=more>${lines}`;
  const server = desktop.own(await startWebServer({ '/': page }));
  await desktop.launch('chromium', [...CHROMIUM_EXPOSED, server.url]);
  const reply = await agent.call('click', { window: 'Long', target: 'button "More"', timeoutMs: 30_000 });
  expect(reply).toMatch(/… \d+ more changes\. No trace could be written/);
});
