import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shellWord } from '../../src/model/shell.ts';
import { CLI, runCli } from '../support/agent.ts';
import { useDesktop } from '../support/desktop.ts';
import { until } from '../support/process.ts';

const desktop = useDesktop({ handover: true });

test.each([
  ['directly', []],
  ['through tmux', ['tmux', '-S', 'tmux.socket', 'new-session']],
])('an agent running in a terminal %s types there only with leave', async (name, wrapper) => {
  const file = (suffix: string) => join(desktop.home, `${name}.${suffix}`);
  const written = (suffix: string) => until(() => existsSync(file(suffix)) && readFileSync(file(suffix), 'utf8'));
  const type = (text: string) =>
    `${shellWord(process.execPath)} ${shellWord(CLI)} type-text ${text} --submit --window xterm`;
  const awaiting = (suffix: string) => `until [ -e "$0.${suffix}" ]; do sleep 0.05; done`;
  writeFileSync(
    file('sh'),
    [
      awaiting('first'),
      `${type('early')} 2> "$0.refusal"`,
      awaiting('second'),
      type('allowed'),
      'read line; echo "$line" > "$0.typed"',
    ].join('\n'),
  );
  await runCli(desktop.env, 'controls', 'you');
  await desktop.launch('xterm', ['-e', ...wrapper, 'sh', file('sh')]);
  writeFileSync(file('sh.first'), '');
  expect(await written('sh.refusal')).toMatch(/^no_permission: .*the app that you run in/);
  await runCli(desktop.env, 'controls', 'you', '--host-window');
  writeFileSync(file('sh.second'), '');
  expect(await written('sh.typed')).toBe('allowed\n');
});

test("launch_app neither attaches to the host's app nor hands it anything, except with leave", async () => {
  const file = (suffix: string) => join(desktop.home, `launch.${suffix}`);
  const launch = (args: string) =>
    `${shellWord(process.execPath)} ${shellWord(CLI)} launch-app ${args} >> "$0.out" 2>&1`;
  const marking = (suffix: string) => launch(`xterm --args=-e --args=sh --args=-c --args="touch $0.${suffix}; cat"`);
  const step = (name: string) => `touch "$0.${name}"; until [ -e "$0.${name}.go" ]; do sleep 0.05; done`;
  const script = [step('start'), launch('xterm --mode foreground'), launch('xterm "$0"'), marking('early')];
  script.push(step('refused'), launch('xterm'), step('attached'), marking('allowed'), step('end'));
  writeFileSync(file('sh'), script.join('\n'));
  const replies = () => readFileSync(file('sh.out'), 'utf8').trim().split('\n');
  await runCli(desktop.env, 'controls', 'you');
  await desktop.launch('xterm', ['-e', 'sh', file('sh')]);
  const [person, { window: theirs }] = [await desktop.person(), await desktop.form('gtk3')];
  await person.activate(theirs);

  writeFileSync(file('sh.start.go'), '');
  await until(() => existsSync(file('sh.refused')));
  expect(replies()).toEqual(Array(3).fill(expect.stringMatching(/^no_permission: .*the app that you run in/)));
  expect([(await person.focus())?.id, (await person.windows()).length]).toEqual([theirs.id, 2]);

  await desktop.launch('xterm', ['-T', 'Another']);
  writeFileSync(file('sh.refused.go'), '');
  await until(() => existsSync(file('sh.attached')));
  expect(replies().slice(3, 5)).toEqual(['attached to "XTerm"', expect.stringMatching(/^window "Another"/)]);

  await runCli(desktop.env, 'controls', 'you', '--host-window');
  writeFileSync(file('sh.attached.go'), '');
  await until(() => existsSync(file('sh.allowed')));
  expect(existsSync(file('sh.early'))).toBe(false);
});
