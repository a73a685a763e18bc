import { existsSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { homeOf, type Environment } from '../model/environment.ts';
import { DeskhandError } from '../model/errors.ts';
import { quote } from '../model/quote.ts';

/** A settings file, and the folder whose presence shows that some edition of the host reads it. */
interface Place {
  file: string;
  folder: string;
}

export interface Host {
  id: string;
  name: string;
  /** Its command, if it has one. */
  command?: string;
  /** The usual place first. */
  places: Place[];
  /** The table of servers in those files. */
  key: string;
  /** What its entries hold beside `command` and `args`. */
  extras?: Record<string, string | string[]>;
  /** Where it keeps hooks and skills. */
  claudeFolder?: string;
}

/** Codex passes a server only the variables that are named. */
const SESSION_VARIABLES = [
  'DISPLAY',
  'XAUTHORITY',
  'WAYLAND_DISPLAY',
  'XDG_RUNTIME_DIR',
  'DBUS_SESSION_BUS_ADDRESS',
  'DESKHAND_AGENT_ID',
  'PAI_WORKER_ID',
  // On macOS it tells which app's windows are the host's.
  '__CFBundleIdentifier',
];

const inFolder = (folder: string, ...file: string[]): Place => ({ folder, file: join(folder, ...file) });

export function knownHosts(env: Environment, system: NodeJS.Platform = process.platform): Host[] {
  const home = homeOf(env);
  const config = env.XDG_CONFIG_HOME || join(home, '.config');
  const appData = system === 'darwin' ? join(home, 'Library', 'Application Support') : config;
  const claudeFolder = env.CLAUDE_CONFIG_DIR || join(home, '.claude');
  const editors = ['Code', 'Code - Insiders'].map((name) => join(appData, name));
  const clineData = env.CLINE_DATA_DIR || join(env.CLINE_DIR || join(home, '.cline'), 'data');
  const clineFile = join('settings', 'cline_mcp_settings.json');
  return [
    {
      id: 'claude-code',
      name: 'Claude Code',
      command: 'claude',
      places: [{ folder: claudeFolder, file: join(env.CLAUDE_CONFIG_DIR || home, '.claude.json') }],
      key: 'mcpServers',
      extras: { type: 'stdio' },
      claudeFolder,
    },
    {
      id: 'claude-desktop',
      name: 'Claude Desktop',
      places: [inFolder(join(appData, 'Claude'), 'claude_desktop_config.json')],
      key: 'mcpServers',
    },
    {
      id: 'codex',
      name: 'Codex',
      command: 'codex',
      places: [inFolder(env.CODEX_HOME || join(home, '.codex'), 'config.toml')],
      key: 'mcp_servers',
      extras: { env_vars: SESSION_VARIABLES },
    },
    {
      id: 'cursor',
      name: 'Cursor',
      command: 'cursor',
      places: [inFolder(join(home, '.cursor'), 'mcp.json')],
      key: 'mcpServers',
      extras: { type: 'stdio' },
    },
    {
      id: 'vscode',
      name: 'VS Code',
      command: 'code',
      places: editors.map((folder) => inFolder(folder, 'User', 'mcp.json')),
      key: 'servers',
      extras: { type: 'stdio' },
    },
    {
      id: 'gemini-cli',
      name: 'Gemini CLI',
      command: 'gemini',
      places: [inFolder(join(env.GEMINI_CLI_HOME || home, '.gemini'), 'settings.json')],
      key: 'mcpServers',
    },
    {
      id: 'windsurf',
      name: 'Windsurf',
      command: 'windsurf',
      // Releases under the name Devin Desktop read the second.
      places: [join(home, '.codeium', 'windsurf'), join(config, 'devin')].map((at) => inFolder(at, 'mcp_config.json')),
      key: 'mcpServers',
    },
    {
      id: 'cline',
      name: 'Cline',
      command: 'cline',
      // Older releases of the extension read the editor's storage.
      places: [
        { folder: clineData, file: env.CLINE_MCP_SETTINGS_PATH || join(clineData, clineFile) },
        ...[...editors, join(appData, 'Cursor')].map((editor) =>
          inFolder(join(editor, 'User', 'globalStorage', 'saoudrizwan.claude-dev'), clineFile),
        ),
      ],
      key: 'mcpServers',
    },
  ];
}

const inUse = ({ file, folder }: Place): boolean => existsSync(folder) || existsSync(file);

export function isPresent(host: Host, env: Environment): boolean {
  if (host.places.some(inUse)) return true;
  return Boolean(host.command && env.PATH && which.sync(host.command, { path: env.PATH, nothrow: true }));
}

/** Those of every edition that is there; failing that, the usual one. */
export function settingsFilesOf(host: Host): string[] {
  const used = host.places.filter(inUse);
  return (used.length > 0 ? used : host.places.slice(0, 1)).map(({ file }) => file);
}

const letters = (name: string): string => name.toLowerCase().replace(/[^a-z0-9]/g, '');

/** By id, name or command, however spaced or capitalised. */
export function hostsNamed(names: readonly string[], env: Environment): Host[] {
  const hosts = knownHosts(env);
  const named = names
    .flatMap((name) => name.split(','))
    .filter((name, index) => name.trim() || index === 0)
    .map((name) => {
      const host = hosts.find(({ id, command = id }) => [letters(id), letters(command)].includes(letters(name)));
      if (host) return host;
      const ids = hosts.map(({ id }) => id).join(', ');
      throw new DeskhandError('invalid', `no host is called ${quote(name, 80)}. Name any of: ${ids}.`);
    });
  return [...new Set(named)];
}
