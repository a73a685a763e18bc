// The guards on the action path, with real processes and a simulated person.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { Desktop } from '../../src/index.ts';
import { runCli } from '../support/agent.ts';
import { until, useDesktop } from '../support/desktop.ts';
import { PASSWORD_MARKER, type Form } from '../support/form.ts';
import { agentOn } from '../support/session.ts';
import { ORIGIN_X } from '../support/variant.ts';

const LONG_TEXT = 'the quick brown fox '.repeat(2000);
const notesOf = async (form: Form) => String((await form.state()).Notes);
const typeLong = { target: 'textbox "Notes"', text: LONG_TEXT, method: 'keys' };
const sentCount = (error: string) => Number(/(\d+) of 40000 characters had been sent/.exec(error)?.[1]);

describe('the handover', () => {
  const desktop = useDesktop({ handover: true });
  const controls = (...words: string[]) => runCli(desktop.env, 'controls', ...words);

  test('gates MCP, the command line and the library alike, and never looking', async () => {
    const form = await desktop.form('gtk3');
    const agent = await agentOn(desktop);
    const library = await Desktop.open({ env: desktop.env });
    desktop.own({ stop: () => library.close() });
    const click = { window: form.title, target: 'button "OK"' };
    const everyWay = async () => [
      (await agent.attempt('click', click)).text,
      await runCli(desktop.env, 'click', click.target, '--window', click.window).then(
        ({ stdout, stderr }) => stdout + stderr,
      ),
      await library
        .window(click.window)
        .locator(click.target)
        .click()
        .then(({ summary }) => summary, String),
    ];

    expect(await agent.call('snapshot', { window: form.title })).toContain('button "OK"');
    for (const reply of await everyWay()) expect(reply).toContain('no_control: ');
    for (const [tool, args] of Object.entries({
      launch_app: { app: 'xterm' },
      clipboard: {},
      manage_window: { action: 'close' },
      press_key: { keys: 'a' },
    })) {
      expect(await agent.refusal(tool, args)).toMatch(/^no_control: /);
    }
    expect(await agent.call('controls', { action: 'request' })).toMatch(/^You may not act.*[Nn]ever run/);
    await controls('you');
    for (const reply of await everyWay()) expect(reply).toMatch(/^clicked /);
    await controls('me');
    for (const reply of await everyWay()) expect(reply).toContain('no_control: ');
    await form.state();
    expect(form.log.all('click')).toHaveLength(3);
  });

  test.each([
    ['initialize', undefined],
    ['2026', { mode: { pin: '2026-07-28' } }],
  ])("is granted by the person's yes to an elicitation, over the %s handshake", async (_, versionNegotiation) => {
    const answers = [
      { action: 'decline' },
      { action: 'accept', content: { allow: false } },
      { action: 'accept', content: { allow: true } },
    ];
    const agent = await agentOn(desktop, {
      client: { capabilities: { elicitation: {} }, versionNegotiation },
      beforeConnect: (client) => client.setRequestHandler('elicitation/create', () => answers.shift()),
    });
    for (const verdict of ['You may not act. The person said no', 'You may not act', 'You may act']) {
      expect(await agent.call('controls', { action: 'request', reason: 'to test' })).toContain(verdict);
    }
    await agent.call('clipboard', { text: 'granted' });
    await agent.call('controls', { action: 'release' });
    expect(await agent.refusal('clipboard', { text: 'released' })).toMatch(/^no_control: /);
  });

  test('is not asked for by a form where the client takes only links', async () => {
    const agent = await agentOn(desktop, { client: { capabilities: { elicitation: { url: {} } } } });
    expect(await agent.call('controls', { action: 'request' })).toMatch(/^You may not act/);
  });

  test('when taken back, stops typing in mid-text and says how much was sent', async () => {
    const form = await desktop.form('gtk3');
    const agent = await agentOn(desktop);
    await controls('you');
    const typing = agent.refusal('type_text', { window: form.title, ...typeLong });
    await form.log.waitFor('key');
    await controls('me');
    const error = await typing;
    expect(error).toMatch(/^no_control: /);
    await expect.poll(() => notesOf(form)).toBe(LONG_TEXT.slice(0, sentCount(error)));
  });
});

describe('while acting', () => {
  const desktop = useDesktop();

  test('a window that steals the focus in mid-text gets no character', async () => {
    const [form, agent] = [await desktop.form('gtk3'), await agentOn(desktop)];
    const typing = agent.refusal('type_text', { window: form.title, ...typeLong, mode: 'foreground' });
    await form.log.waitFor('key');
    const thief = join(desktop.home, 'stolen');
    await desktop.launch('xterm', ['-e', 'sh', '-c', 'stty raw; exec cat > "$0"', thief]);
    const error = await typing;
    expect(error).toMatch(/^focus_lost: /);
    await expect.poll(() => notesOf(form)).toBe(LONG_TEXT.slice(0, sentCount(error)));
    await (await desktop.person()).type('!');
    await expect.poll(() => readFileSync(thief, 'utf8')).toBe('!');
  });

  test("the person's keys are held off during real input, and Esc cancels it", async () => {
    const [form, agent, person] = [await desktop.form('gtk3'), await agentOn(desktop), await desktop.person()];
    const typing = agent.refusal('type_text', { window: form.title, ...typeLong, mode: 'foreground' });
    await form.log.waitFor('key');
    await person.type('123');
    await person.press('Escape');
    const error = await typing;
    expect(error).toMatch(/^cancelled: the person pressed Esc/);
    await person.type('4');
    await expect.poll(() => notesOf(form)).toBe(`${LONG_TEXT.slice(0, sentCount(error))}4`);
  });

  test('a kill in the middle of a chord leaves no key or button down, and frees the person', async () => {
    const [form, agent, person] = [await desktop.form('gtk3'), await agentOn(desktop), await desktop.person()];
    const drag = {
      window: form.title,
      from: '"Canvas"',
      to: '"Context area"',
      modifiers: ['ctrl', 'shift'],
      mode: 'foreground',
    };
    const dragging = agent.attempt('drag', drag).catch(() => {});
    while ((await person.buttonsHeld()).length === 0);
    process.kill(agent.pid, 'SIGKILL');
    await dragging;
    await expect.poll(async () => [...(await person.keysHeld()), ...(await person.buttonsHeld())]).toEqual([]);
    await person.type('free');
    await expect.poll(form.state).toMatchObject({ Name: 'free' });
  });

  test('a host that cancels stops the typing', async () => {
    const [form, agent] = [await desktop.form('gtk3'), await agentOn(desktop)];
    const cancellation = new AbortController();
    const typing = agent.attempt('type_text', { window: form.title, ...typeLong }, { signal: cancellation.signal });
    await form.log.waitFor('key');
    cancellation.abort();
    await expect(typing).rejects.toThrow();
    await agent.call('type_text', { text: '!', method: 'keys' });
    expect(await notesOf(form)).toMatch(/^the [a-z ]{0,39000}!$/);
  });

  test('real input in auto gives the pointer and the focus back', async () => {
    const [form, agent, person] = [await desktop.form('gtk3'), await agentOn(desktop), await desktop.person()];
    const other = await desktop.form('qt');
    await agent.call('manage_window', { window: form.title, action: 'move', x: 0, y: 30 });
    await agent.call('manage_window', { window: other.title, action: 'move', x: 900, y: 30 });
    const { window: terminal } = await desktop.launch('xterm', ['-geometry', '20x5+1600+900']);
    await person.activate(terminal);
    await person.move(1700, 950);
    const [, x, y] = / at (-?\d+),(-?\d+)/.exec(await agent.call('find', { window: other.title, target: '"Canvas"' }))!;
    const drag = { window: form.title, from: '"Canvas"', to: `${x},${y}` };
    const across = {
      from: /e\d+/.exec(await agent.call('find', { window: form.title, target: drag.from }))![0],
      to: drag.to,
    };
    expect(await agent.refusal('drag', { ...across, mode: 'background' })).toMatch(/^unsupported: .*in the background/);
    expect(await agent.call('drag', across)).toContain('(real input, foreground)');
    await form.log.waitFor('pointer', 'up');
    expect([(await person.focus())?.id, await person.pointer()]).toEqual([terminal.id, { x: 1700, y: 950 }]);
  });

  test('a point is refused once another element lies there, or its window has moved', async () => {
    const [form, agent] = [await desktop.form('gtk3'), await agentOn(desktop)];
    const centreOfOk = async () => {
      const [, x, y, width, height] = / at (-?\d+),(-?\d+) (\d+)x(\d+)/
        .exec(await agent.call('find', { window: form.title, target: 'button "OK"' }))!
        .map(Number);
      return `${x! + (width! >> 1)},${y! + (height! >> 1)}`;
    };
    let point = await centreOfOk();
    await form.insertButton();
    await agent.call('wait_for', { target: 'button "Inserted"' });
    expect(await agent.refusal('click', { target: point })).toMatch(/^stale: .*is there now/);

    point = await centreOfOk();
    await agent.call('screenshot');
    await form.removeOk();
    await agent.call('wait_for', { target: 'button "OK"', state: 'gone' });
    await expect.poll(async () => (await agent.attempt('move_mouse', { target: point })).text).toMatch(/^stale: /);

    await agent.call('screenshot', { force: true });
    expect(await agent.refusal('click', { target: point, expectGeometry: 'g000000' })).toMatch(/^geometry_changed: /);
    execFileSync('xdotool', ['windowmove', '--sync', String(form.window.id), '40', '60'], { env: desktop.env });
    expect(await agent.refusal('click', { target: point })).toMatch(/^geometry_changed: .*has moved/);
    await form.state();
    expect(form.log.all('click')).toEqual([]);
  });

  test('a real click is not sent to a window that stays on top of its target', async () => {
    const [form, cover, agent] = [
      await desktop.form('gtk3'),
      await desktop.form('gtk3', { title: 'Cover' }),
      await agentOn(desktop),
    ];
    const [, x, y] = / at (-?\d+),(-?\d+)/.exec(await agent.call('list_windows', { app: form.title }))!.map(Number);
    await agent.call('manage_window', { window: 'Cover', action: 'move', x, y });
    execFileSync(
      'xdotool',
      [
        'set_window',
        '--overrideredirect',
        '1',
        String(cover.window.id),
        'windowunmap',
        '--sync',
        String(cover.window.id),
      ],
      { env: desktop.env },
    );
    execFileSync(
      'xdotool',
      [
        'windowmove',
        String(cover.window.id),
        String(x! + ORIGIN_X),
        String(y),
        'windowmap',
        '--sync',
        String(cover.window.id),
      ],
      { env: desktop.env },
    );
    expect(await agent.refusal('click', { window: form.title, target: 'button "OK"', mode: 'foreground' })).toMatch(
      /^not_actionable: .*covered by another window/,
    );
    await Promise.all([form.state(), cover.state()]);
    expect([...form.log.all('click'), ...cover.log.all('click')]).toEqual([]);
  });

  test('keys are refused until a window has been named', async () => {
    const [form, agent] = [await desktop.form('gtk3'), await agentOn(desktop)];
    expect(await agent.call('snapshot')).toContain(form.title);
    expect(await agent.refusal('type_text', { text: 'x' })).toMatch(/^invalid: no window has been worked in/);
    expect(await form.state()).toMatchObject({ Name: '' });
  });

  test('a secret goes only into a password field, and shows nowhere', async () => {
    const secret = 'sëcret "value" 42';
    const form = await desktop.form('gtk3');
    const agent = await agentOn(desktop, { env: { DESKHAND_SECRET_LOGIN: secret } });
    const password = { window: form.title, target: 'textbox "Password"', clear: true };
    const replies = [
      await agent.refusal('type_text', { window: form.title, target: 'textbox "Name"', secret: 'LOGIN' }),
      await agent.refusal('type_text', { ...password, secret: 'LOGIN', method: 'paste' }),
      await agent.call('type_text', {
        ...password,
        text: 'plain-password',
        note: 'typing plain-password',
        mode: 'foreground',
      }),
      await agent.call('type_text', { ...password, secret: 'login', method: 'keys' }),
    ];
    expect(replies.map((reply) => reply.split(/[: ]/)[0])).toEqual(['no_permission', 'invalid', 'typed', 'typed']);
    expect(await form.state()).toMatchObject({ Name: '', Password: secret });

    await form.setStatus(`It was ${secret}`);
    replies.push(
      await agent.call('wait_for', { target: 'label /^It was/' }),
      await agent.call('read_text'),
      await agent.call('click', { target: '"Subscribe"' }),
      await agent.call('clipboard'),
    );
    expect(replies[4]).toContain('It was [secret]');
    await agent.stop();
    const folder = join(desktop.home, '.local/state/deskhand/traces');
    const traces = readdirSync(folder).map((file) => readFileSync(join(folder, file), 'utf8'));
    expect(traces.join()).toContain('It was [secret]');
    for (const hidden of ['sëcret', 'plain-password', PASSWORD_MARKER])
      expect([...replies, ...traces].join()).not.toContain(hidden);
  });

  test('--read-only looks and never acts', async () => {
    const [form, agent] = [await desktop.form('gtk3'), await agentOn(desktop, { flags: ['--read-only'] })];
    await agent.call('snapshot', { window: form.title });
    expect(await agent.refusal('click', { target: '"Subscribe"' })).toMatch(/^no_permission: .*--read-only/);
    expect(await agent.refusal('screenshot', { save: 'file.png' })).toMatch(/^no_permission: /);
    expect(await form.state()).toMatchObject({ Subscribe: false });
  });

  test('--apps hides every other app from looking and acting', async () => {
    const form = await desktop.form('gtk3');
    const { window: hidden } = await desktop.launch('xterm', [
      '-T',
      'Private',
      '-bg',
      'red',
      '-geometry',
      '30x8+1600+900',
    ]);
    const agent = await agentOn(desktop, { flags: ['--apps', 'form-gtk3'] });
    expect(await agent.call('list_windows')).not.toContain('Private');
    expect(await agent.refusal('snapshot', { window: 'Private' })).toMatch(/^not_found: /);
    expect(await agent.refusal('click', { target: '1700,960' })).toMatch(/^no_permission: /);
    expect(await agent.refusal('launch_app', { app: 'mousepad' })).toMatch(/^no_permission: /);
    expect(await agent.refusal('clipboard')).toMatch(/^no_permission: /);
    const region = await (await desktop.person()).bounds(hidden);
    const { image } = await agent.attempt('screenshot', { region });
    // The form may lie under the terminal, and shows through.
    const [red, green] = (await sharp(image!.data).stats()).channels;
    expect(red!.mean - green!.mean).toBeLessThan(2);
    const own = await agent.attempt('screenshot', { region: await (await desktop.person()).bounds(form.window) });
    const whole = await agent.attempt('screenshot', { window: form.title, force: true });
    const brightness = async (answer: typeof own) => (await sharp(answer.image!.data).stats()).channels[1]!.mean;
    expect(await brightness(own)).toBeCloseTo(await brightness(whole), 0);
    await agent.call('click', { window: form.title, target: '"Subscribe"' });
    await until(async () => (await form.state()).Subscribe, 'the click');
  });
});
