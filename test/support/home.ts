// Settings that keep real apps quiet and off the network in a sandbox's HOME, whoever starts them.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findBrowser } from '../../scripts/browsers.mjs';

export type Browser = 'chromium' | 'firefox';

export const CHROMIUM_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--no-default-browser-check',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-breakpad',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
  '--password-store=basic',
  '--disable-popup-blocking',
  '--hide-crash-restore-bubble',
  // Hides the bar that warns of unsupported flags.
  '--test-type',
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

const CHROMIUM_PREFERENCES = {
  credentials_enable_service: false,
  autofill: { profile_enabled: false },
  translate: { enabled: false },
};

const FIREFOX_PREFERENCES = {
  'network.dns.disabled': true,
  'network.trr.mode': 5,
  'network.proxy.type': 0,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'network.manage-offline-status': false,
  'app.normandy.enabled': false,
  'browser.aboutwelcome.enabled': false,
  'browser.preonboarding.enabled': false,
  'browser.newtabpage.enabled': false,
  'browser.sessionstore.resume_from_crash': false,
  'browser.shell.checkDefaultBrowser': false,
  'browser.startup.homepage_override.mstone': 'ignore',
  'browser.startup.page': 0,
  'browser.translations.enable': false,
  'datareporting.policy.dataSubmissionEnabled': false,
  'datareporting.healthreport.uploadEnabled': false,
  'dom.disable_open_during_load': false,
  'signon.rememberSignons': false,
  'termsofuse.bypassNotification': true,
  'toolkit.startup.max_resumed_crashes': -1,
  'toolkit.telemetry.reportingpolicy.firstRun': false,
};

const GSETTINGS = `
[org/gnome/calculator]
refresh-interval=0

[org/xfce/mousepad/preferences/file]
session-restore='never'
`;

const OFFICE_SETTINGS = [
  ['Office.Common/Misc', 'FirstRun', false],
  ['Office.Common/Misc', 'ShowTipOfTheDay', false],
  ['Office.Common/Misc', 'UseLocking', false],
  ['Office.Recovery/RecoveryInfo', 'Enabled', false],
  ['Office.UI.Infobar/Enabled', 'GetInvolved', false],
  ['Office.UI.Infobar/Enabled', 'Donate', false],
  // A version from the future has no news to show.
  ['Setup/Product', 'ooSetupLastVersion', '99.9'],
  ['Setup/Office', 'ooSetupInstCompleted', true],
];

function write(path: string, text: string, mode = 0o644) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode, flag: 'a' });
}

const shellWord = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

/** Makes a fresh profile, and returns the arguments that choose it. */
export function browserProfile(browser: Browser, folder: string): string[] {
  if (browser === 'chromium') {
    write(join(folder, 'Default/Preferences'), JSON.stringify(CHROMIUM_PREFERENCES));
    return [`--user-data-dir=${folder}`];
  }
  const lines = Object.entries(FIREFOX_PREFERENCES).map(
    ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`,
  );
  write(join(folder, 'user.js'), lines.join(''));
  return ['--profile', folder];
}

/** The browser's program and the flags that it always gets, or undefined if it is not installed. */
export function browserCommand(browser: Browser): string[] | undefined {
  const program = findBrowser(browser);
  return program ? [program, ...(browser === 'chromium' ? CHROMIUM_FLAGS : [])] : undefined;
}

/** Shadows the system's commands and desktop entry. ~/.local/bin is first on a sandbox's PATH. */
function wrapBrowser(home: string, browser: Browser, names: string[], title: string) {
  const command = browserCommand(browser);
  if (!command) return;
  const words = [...command, ...browserProfile(browser, join(home, '.config', browser))].map(shellWord);
  for (const name of names) write(join(home, '.local/bin', name), `#!/bin/sh\nexec ${words.join(' ')} "$@"\n`, 0o755);
  const exec = `Exec="${join(home, '.local/bin', browser)}" %U`;
  const entry = [
    '[Desktop Entry]',
    'Type=Application',
    `Name=${title}`,
    exec,
    `StartupWMClass=${names[0]}`,
    'Categories=Network;WebBrowser;',
  ];
  write(join(home, `.local/share/applications/${names[0]}.desktop`), `${entry.join('\n')}\n`);
}

/** Call it before deskhand starts an app itself. Chromium becomes the default browser. A second call does nothing. */
export function prepareHome(home: string): void {
  const defaults = join(home, '.config/mimeapps.list');
  if (existsSync(defaults)) return;
  const types = ['x-scheme-handler/http', 'x-scheme-handler/https', 'text/html'];
  write(defaults, `[Default Applications]\n${types.map((type) => `${type}=chromium.desktop\n`).join('')}`);
  wrapBrowser(home, 'chromium', ['chromium'], 'Chromium Web Browser');
  wrapBrowser(home, 'firefox', ['firefox-esr', 'firefox'], 'Firefox');
  write(join(home, '.config/glib-2.0/settings/keyfile'), GSETTINGS);
  const items = OFFICE_SETTINGS.map(
    ([path, name, value]) =>
      `<item oor:path="/org.openoffice.${path}"><prop oor:name="${name}" oor:op="fuse"><value>${value}</value></prop></item>\n`,
  );
  write(
    join(home, '.config/libreoffice/4/user/registrymodifications.xcu'),
    `<?xml version="1.0" encoding="UTF-8"?>\n<oor:items xmlns:oor="http://openoffice.org/2001/registry">\n${items.join('')}</oor:items>\n`,
  );
}
