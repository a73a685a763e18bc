import { chmodSync, lstatSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { execFileSync } from 'node:child_process';
import { relative } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { identityOf } from '../../src/safety/identity.ts';
import { hostChecks } from '../../src/setup/checks.ts';
import { knownHosts } from '../../src/setup/hosts.ts';
import { install, uninstall } from '../../src/setup/install.ts';
import { lastingNodePath, thisInstallation } from '../../src/setup/installation.ts';
import { json } from '../../src/setup/json-format.ts';
import { toml } from '../../src/setup/toml-format.ts';
import { emptyHome } from '../support/empty-home.ts';

const installation = thisInstallation();
const { node, cli } = installation;
const moved = { ...installation, node: '/new/node', cli: '/new/dist/cli.js', hook: '/new/dist/deskhand-hook.js' };
const entry = { command: node, args: [cli, 'mcp'] };
const CURSOR = '.cursor/mcp.json';
const CODEX = '.codex/config.toml';
const SETTINGS = '.claude/settings.json';
const outcomes = (changes) => [...new Set(changes.map(({ outcome }) => outcome))];

test('each host is looked for where it reads', () => {
  const places = (system, env = {}) =>
    knownHosts({ HOME: '/h', ...env }, system).map((host) => `${relative('/h', host.places[0].file)} ${host.key}`);
  expect(places('linux')).toEqual([
    '.claude.json mcpServers',
    '.config/Claude/claude_desktop_config.json mcpServers',
    '.codex/config.toml mcp_servers',
    '.cursor/mcp.json mcpServers',
    '.config/Code/User/mcp.json servers',
    '.gemini/settings.json mcpServers',
    '.codeium/windsurf/mcp_config.json mcpServers',
    '.cline/data/settings/cline_mcp_settings.json mcpServers',
  ]);
  expect(places('darwin', { CLAUDE_CONFIG_DIR: '/h/c', CODEX_HOME: '/h/x' }).slice(0, 5)).toEqual([
    'c/.claude.json mcpServers',
    'Library/Application Support/Claude/claude_desktop_config.json mcpServers',
    'x/config.toml mcp_servers',
    '.cursor/mcp.json mcpServers',
    'Library/Application Support/Code/User/mcp.json servers',
  ]);
});

test('all eight hosts: a dry run and a second run change nothing, and uninstall leaves nothing', async () => {
  const { env, contents, read, path } = emptyHome();
  const hosts = knownHosts(env).map(({ id }) => id);
  expect(outcomes(await install(env, { hosts, dryRun: true }))).toEqual(['added']);
  expect(lstatSync(path('.local'), { throwIfNoEntry: false })).toBeUndefined();
  expect(contents()).toEqual({});

  expect(outcomes(await install(env, { hosts }))).toEqual(['added']);
  for (const { places, key, id } of knownHosts(env)) {
    const text = readFileSync(places[0].file, 'utf8');
    expect((id === 'codex' ? toml.read(text) : JSON.parse(text))[key].deskhand).toMatchObject(entry);
  }
  expect(read('.claude/skills/deskhand-setup/SKILL.md')).toMatch(/^---\nname: deskhand-setup\ndescription: /);
  expect(hostChecks(env).map(({ status }) => status)).toEqual(hosts.map(() => 'ok'));

  const installed = contents();
  expect(outcomes(await install(env))).toEqual(['unchanged']);
  expect(outcomes(await uninstall(env, { dryRun: true }))).toEqual(['removed']);
  expect(contents()).toEqual(installed);
  expect(outcomes(await uninstall(env))).toEqual(['removed']);
  expect(contents()).toEqual({});
});

test('entries hold what their hosts ask for', async () => {
  const { env, read } = emptyHome();
  await install(env, { hosts: ['cursor', 'codex'] });
  expect(JSON.parse(read(CURSOR)).mcpServers.deskhand).toEqual({ ...entry, type: 'stdio' });
  const { env_vars: passedOn } = toml.read(read(CODEX))['mcp_servers'].deskhand;
  const session = { DESKHAND_AGENT_ID: 'w1', __CFBundleIdentifier: 'com.googlecode.iterm2' };
  const seen = Object.fromEntries(passedOn.map((name) => [name, session[name]]));
  expect(await identityOf(seen)).toMatchObject({ agent: 'w1', hostApp: 'com.googlecode.iterm2' });
});

test('hosts are found by their folder or command, and named loosely', async () => {
  const { env, write, path } = emptyHome();
  await expect(install(env)).rejects.toThrow(/not_found: no host was found.*"args"/);
  write('bin/codex', '');
  chmodSync(path('bin/codex'), 0o755);
  mkdirSync(path('.cursor'));
  const found = async (hosts?) => (await install(env, { hosts, dryRun: true })).map(({ host }) => host);
  expect(await found()).toEqual(['Codex', 'Cursor']);
  expect(await found(['VS Code,gemini', 'vscode'])).toEqual(['VS Code', 'Gemini CLI']);
  for (const name of ['emacs', '', ',']) await expect(found([name])).rejects.toThrow('invalid: no host is called');
});

const COMMENTED = `// mine\n{ // top\n\t"a": [1,2], /* b */\n\t"mcpServers": {\n\t\t// first\n\t\t"x": {"command": "é"}, // why\n\t},\n}\n`;
const TABLES = `# mine\nmodel = 'x' # why\n\n[mcp_servers.x]\ncommand = """\n[mcp_servers.deskhand]\n"""\n# end\n`;

test.each([
  ...[COMMENTED, COMMENTED.replaceAll('\n', '\r\n'), `\ufeff${COMMENTED}`, '', '\n', '// nothing yet\n', '{}', '{\n}\n']
    .concat('{"mcpServers":{}}', '{"n":12345678901234567890,"mcpServers":{"x":{}}}', '{ "mcpServers": { // none\n} }')
    .map((text) => [CURSOR, text]),
  ...[
    TABLES,
    TABLES.replaceAll('\n', '\r\n'),
    `\ufeff${TABLES}`,
    '',
    'a = 1',
    'a = 1\n\n',
    'mcp_servers.x.command = "y"\n',
  ].map((text) => [CODEX, text]),
  [SETTINGS, '{\n  "hooks": {\n    "UserPromptSubmit": [\n      { "hooks": [{ "command": "x" }] }\n    ]\n  }\n}\n'],
  [SETTINGS, '{"hooks": {"Stop": []}}'],
])('%s holding %j is backed up, only added to, and restored byte for byte', async (file, text) => {
  const { env, write, read, path } = emptyHome();
  write(file, text);
  const change = (await install(env)).find((change) => change.file === path(file));
  expect(change).toMatchObject({ outcome: 'added' });
  expect(readFileSync(change.backup, 'utf8')).toBe(text);
  expect(statSync(change.backup).mode & 0o777).toBe(0o600);
  const installed = read(file);
  expect([...installed].reduce((rest, mark) => (rest.startsWith(mark) ? rest.slice(1) : rest), text)).toBe('');
  if (text.includes('\r\n')) expect(installed).not.toMatch(/(?<!\r)\n/);
  await uninstall(env);
  expect(read(file)).toBe(text);
});

test('any layout of JSON survives adding, and removing from any position', () => {
  const gap = fc.constantFrom('', ' ', '\n', '\n  ', '\r\n\t', ' // note\n', ' /* note */ ', '\n  // note\n  ');
  const layout = fc.tuple(fc.array(fc.tuple(gap, gap), { maxLength: 3 }), gap, fc.boolean());
  const notes = (text: string) => text.split('note').length;
  fc.assert(
    fc.property(layout, ([members, last, trailingComma]) => {
      const body = members.map(([before, after], index) => `${before}"k${index}": ${index}${after}`).join(',');
      const text = `{${body}${trailingComma && body ? ',' : ''}${last}}`;
      const value = json.read(text) as object;
      const added = json.add(text, ['new'], entry);
      expect(json.read(added)).toEqual({ ...value, new: entry });
      expect(json.remove(added, ['new'])).toBe(text);
      for (const key of Object.keys(value)) {
        const removed = json.remove(text, [key]);
        expect(json.read(removed)).toEqual({ ...value, [key]: undefined });
        expect(notes(removed)).toBe(notes(text));
      }
    }),
    { seed: 9, numRuns: 3000 },
  );
});

test.each([
  [CURSOR, '{\n"a": 1\n"b": 2}', 'line 3'],
  [CURSOR, '[]', 'not an object'],
  [CURSOR, '{"mcpServers": null}', 'not an object'],
  [CURSOR, '{"mcpServers": {}, "mcpServers": {}}', 'cannot be edited safely'],
  [CURSOR, Buffer.from('\ufeff{}', 'utf16le'), 'not UTF-8'],
  [CODEX, 'a = 1\nb = ', 'line 2'],
  [CODEX, 'mcp_servers = { x = { command = "y" } }', 'cannot be edited safely'],
])('%s holding %j is left untouched, and other hosts go on', async (file, text, cause) => {
  const { env, write, path } = emptyHome();
  write(file, text);
  mkdirSync(path('.gemini'));
  expect(await install(env)).toMatchObject([
    { outcome: 'failed', error: expect.stringContaining(cause) },
    { outcome: 'added' },
  ]);
  expect(readFileSync(path(file))).toEqual(Buffer.from(text));
});

test('a link stays a link, and the mode stays', async () => {
  const { env, write, read, path } = emptyHome();
  write('dotfiles/mcp.json', '{}');
  chmodSync(path('dotfiles/mcp.json'), 0o664);
  mkdirSync(path('.cursor'));
  symlinkSync('../dotfiles/mcp.json', path(CURSOR));
  await install(env);
  expect(lstatSync(path(CURSOR)).isSymbolicLink()).toBe(true);
  expect(statSync(path(CURSOR)).mode & 0o777).toBe(0o664);
  expect(read('dotfiles/mcp.json')).toContain(cli);

  chmodSync(path(CURSOR), 0o444);
  expect(await uninstall(env)).toMatchObject([{ error: 'it is read-only' }]);
  rmSync(path('dotfiles/mcp.json'));
  expect(await install(env)).toMatchObject([{ error: expect.stringContaining('a link') }]);
});

describe('after the person has edited', () => {
  test('a move updates the paths and keeps their options', async () => {
    const { env, write, read } = emptyHome();
    await install(env, { hosts: ['claude', 'codex', 'cursor'] });
    write(
      CODEX,
      `${read(CODEX).replace('"mcp"', '"mcp", "--read-only"')}\n[mcp_servers.deskhand.env]\nA = "b"\n\n[z]\n`,
    );
    write(
      CURSOR,
      JSON.stringify({ mcpServers: { deskhand: { ...entry, args: [cli, 'mcp', '--read-only'], env: { A: 'b' } } } }),
    );
    expect(hostChecks(env, moved).map(({ status }) => status)).toEqual(['failed', 'failed', 'failed']);
    await install(env, { installation: moved });
    const expected = { command: moved.node, args: [moved.cli, 'mcp', '--read-only'], env: { A: 'b' } };
    expect(toml.read(read(CODEX))['mcp_servers'].deskhand).toMatchObject(expected);
    expect(JSON.parse(read(CURSOR)).mcpServers.deskhand).toEqual(expected);
    expect(JSON.parse(read(SETTINGS)).hooks.UserPromptSubmit).toEqual([
      { hooks: [{ type: 'command', command: `${moved.node} ${moved.hook}` }] },
    ]);
    await uninstall(env);
    expect(read(CODEX).trim()).toBe('[z]');
  });

  test('uninstall keeps what they added', async () => {
    const { env, write, read, contents } = emptyHome();
    await install(env, { hosts: ['claude'] });
    const settings = JSON.parse(read(SETTINGS));
    settings.hooks.UserPromptSubmit[0].hooks.unshift({ command: 'mine' });
    write(SETTINGS, JSON.stringify(settings, null, 2));
    write('.claude.json', JSON.stringify({ projects: {}, ...JSON.parse(read('.claude.json')) }, null, 2));
    write('.claude/skills/deskhand-tour/notes.md', 'mine');
    await uninstall(env);
    expect(JSON.parse(read(SETTINGS))).toEqual({ hooks: { UserPromptSubmit: [{ hooks: [{ command: 'mine' }] }] } });
    expect(read('.claude.json')).toBe('{\n  "projects": {}\n}');
    expect(Object.keys(contents()).filter((file) => file.endsWith('.md'))).toEqual([
      '.claude/skills/deskhand-tour/notes.md',
    ]);
  });

  test('an entry of their own under our name is never touched', async () => {
    const { env, write, read } = emptyHome();
    const text = '{"mcpServers": {"deskhand": {"command": "ssh", "args": ["box", "deskhand", "mcp"]}}}';
    write(CURSOR, text);
    expect(outcomes([...(await install(env)), ...(await uninstall(env))])).toEqual(['custom']);
    expect(read(CURSOR)).toBe(text);
  });
});

test('awkward paths reach the shell and TOML intact', async () => {
  const { env, read } = emptyHome();
  const folder = `/it's "a" $(path) \\ é`;
  const awkward = { ...installation, node: '/bin/echo', cli: `${folder}/cli.js`, hook: `${folder}/deskhand-hook.js` };
  await install(env, { hosts: ['claude', 'codex'], installation: awkward });
  const { command } = JSON.parse(read(SETTINGS)).hooks.UserPromptSubmit[0].hooks[0];
  expect(execFileSync('/bin/sh', ['-c', command], { encoding: 'utf8' })).toBe(`${awkward.hook}\n`);
  expect(toml.read(read(CODEX))['mcp_servers'].deskhand.args[0]).toBe(awkward.cli);
});

test('paths that will not last are refused or avoided', async () => {
  const { env, contents } = emptyHome();
  const cached = { ...installation, cli: '/h/.npm/_npx/1f/node_modules/deskhand/dist/cli.js' };
  await expect(install(env, { hosts: ['cursor'], installation: cached })).rejects.toThrow('npm install -g deskhand');
  expect(contents()).toEqual({});
  expect(lastingNodePath('/opt/homebrew/Cellar/node@22/22.3.0/bin/node')).toBe('/opt/homebrew/opt/node@22/bin/node');
});
