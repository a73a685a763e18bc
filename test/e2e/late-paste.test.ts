// An app that gets to a paste after the call has ended must not take the person's clipboard for the agent's text.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { promisify } from 'node:util';
import { beforeEach, expect, test } from 'vitest';
import { until, useDesktop } from '../support/desktop.ts';
import type { EventLog } from '../support/event-log.ts';
import type { Form } from '../support/form.ts';
import { agentOn, CHROMIUM_EXPOSED } from '../support/session.ts';
import { startWebServer } from '../support/web.ts';
import type { XWindow } from '../support/x11.ts';

const desktop = useDesktop();
const THEIRS = 'private';
const pasteInto = (window: string) => ({ window, target: 'textbox "Name"', text: 'ours', method: 'paste' });

/** Its script is stuck in a paste's key for as long as the address in its query stays silent, while the browser runs on. */
const BUSY_PAGE = `<!doctype html><title>Busy</title><input aria-label="Name">
<canvas tabindex="0" aria-label="Pad"></canvas><script src="/page.js"></script><script>
  const field = document.querySelector('input');
  document.onpaste = ({ target, clipboardData }) => {
    if (target !== field) field.value += clipboardData.getData('text');
  };
  document.onkeyup = ({ key }) => key === '>' && document.activeElement !== field && (field.value += key);
  document.onkeydown = ({ key }) => {
    if (key !== 'v') return;
    const request = new XMLHttpRequest();
    request.open('GET', location.search.slice(1), false);
    request.send();
  };
  fixture.serve({}, () => ({ Name: field.value }));
</script>`;

const clipboard = () =>
  promisify(execFile)('xclip', ['-o', '-selection', 'clipboard'], { env: desktop.env }).then(
    ({ stdout }) => stdout,
    () => undefined,
  );

async function copy(text: string) {
  const copier = desktop.start('xclip', ['-quiet', '-selection', 'clipboard']);
  copier.child.stdin.end(text);
  await until(async () => (await clipboard()) === text, 'the copy');
  return copier;
}

beforeEach(() => copy(THEIRS));

async function frozenAtNextKey(kind: 'gtk3' | 'gtk4' | 'qt'): Promise<Form> {
  const form = await desktop.form(kind);
  await form.failAfter('key', 'SIGSTOP');
  return form;
}

/** The person's own pastes work there again, and what the field holds in the end tells what the late one brought. */
async function expectNoLatePaste({ window, log }: { window: XWindow; log: EventLog }) {
  const person = await desktop.person();
  const name = async () => String((await log.state()).Name);
  await person.activate(window);
  await person.type('>');
  await until(async () => (await name()).includes('>'), 'the key');
  expect(await name()).toBe('>');
  await until(async () => (await name()) !== '>' || void (await person.press('ctrl+v')), "the person's paste");
  expect(await name()).toMatch(/^>(private)+$/);
}

test.each(['gtk3', 'gtk4', 'qt'] as const)('%s wakes after its paste has timed out', async (kind) => {
  const [form, agent] = await Promise.all([frozenAtNextKey(kind), agentOn(desktop)]);
  expect(await agent.refusal('type_text', pasteInto(form.title))).toMatch(/^timeout: /);
  expect(await clipboard()).toBe(THEIRS);
  process.kill(form.pid, 'SIGCONT');
  await expectNoLatePaste(form);
});

test('it wakes after deskhand has gone, and the person has copied something else', async () => {
  await copy('earlier');
  const [form, agent] = await Promise.all([frozenAtNextKey('gtk4'), agentOn(desktop)]);
  await agent.refusal('type_text', pasteInto(form.title));
  await agent.stop();
  const { child } = await copy(THEIRS);
  // xclip ends when the selection is taken from it.
  await until(() => child.exitCode !== null, 'the takeover', 10_000);
  expect(await clipboard()).toBe(THEIRS);
  process.kill(form.pid, 'SIGCONT');
  await expectNoLatePaste(form);
});

test('it wakes after deskhand was killed, and another deskhand has pasted elsewhere', async () => {
  const [other, form] = [await desktop.form('qt'), await frozenAtNextKey('gtk3')];
  const [first, second] = await Promise.all([agentOn(desktop), agentOn(desktop)]);
  const pasting = first.attempt('type_text', pasteInto(form.title)).catch(() => {});
  await form.log.waitFor('key');
  process.kill(first.pid, 'SIGKILL');
  await pasting;
  await expect.poll(clipboard).toBe(THEIRS);
  await second.call('type_text', pasteInto(other.title));
  expect(await other.state()).toMatchObject({ Name: 'ours' });
  await second.stop();
  process.kill(form.pid, 'SIGCONT');
  await expectNoLatePaste(form);
});

test.each([
  ['a field', 'textbox "Name"'],
  ['an area that cannot be read back', 'canvas "Pad"'],
])('a page is busy for longer than a paste into %s, while its browser answers', async (_, target) => {
  const gate = await startGate();
  const server = desktop.own(await startWebServer({ '/busy': BUSY_PAGE }));
  const { window } = await desktop.launch('chromium', [...CHROMIUM_EXPOSED, `${server.url}/busy?${gate.url}`]);
  const agent = await agentOn(desktop);
  await server.log.waitFor('ready');
  await agent.attempt('type_text', { ...pasteInto('Busy'), target });
  expect(gate.isHolding()).toBe(true);
  // Longer than an app that pastes by itself is refused for.
  await agent.refusal('wait_for', { target: 'button "None"', timeoutMs: 2000 });
  expect(await clipboard()).toBe(THEIRS);
  await gate.stop();
  await expectNoLatePaste({ window, log: server.log });
});

/** A server that answers nothing until it is stopped. */
async function startGate() {
  let isHolding = false;
  const server = createServer(() => (isHolding = true));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return desktop.own({ url, isHolding: () => isHolding, stop: async () => void server.close().closeAllConnections() });
}
