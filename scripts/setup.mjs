// Installs what is missing: node scripts/setup.mjs [GROUP...], with the groups of system-packages.json.
// It runs before `npm ci`, so it can import no library.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { findBrowser } from './browsers.mjs';
import { installElectron } from './electron.mjs';

const BROWSER_PACKAGES = { chromium: 'chromium', 'firefox-esr': 'firefox' };

const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

function fail(message) {
  console.error(message);
  process.exit(1);
}

function run(program, ...args) {
  const { status, error } = spawnSync(program, args, { stdio: 'inherit' });
  if (status !== 0) fail(`Set-up failed${error ? ` (${error.message})` : ''} at: ${[program, ...args].join(' ')}`);
}

function npmPackagesAreCurrent() {
  const record = 'node_modules/.package-lock.json';
  if (!existsSync(record)) return false;
  const installed = readJson(record).packages;
  return Object.entries(readJson('package-lock.json').packages).every(
    ([path, { version, optional }]) =>
      path === '' || (path in installed ? installed[path].version === version : optional),
  );
}

/** Undefined on a system without dpkg. */
function installedPackages() {
  const { stdout } = spawnSync('dpkg-query', ['-W', '-f', '${db:Status-Status} ${Package}\n'], { encoding: 'utf8' });
  return stdout ? new Set(stdout.match(/(?<=^installed ).+/gm)) : undefined;
}

function isUbuntu() {
  return existsSync('/etc/os-release') && /^ID(_LIKE)?=.*\bubuntu\b/m.test(readFileSync('/etc/os-release', 'utf8'));
}

function needsApt(name) {
  const browser = BROWSER_PACKAGES[name];
  if (!browser) return true;
  if (findBrowser(browser)) return false;
  if (!isUbuntu()) return true;
  console.warn(`Ubuntu ships ${browser} only as a snap, so what needs it is skipped. See docs/sandbox.md.`);
  return false;
}

function installSystemPackages(wanted) {
  const installed = installedPackages();
  if (!installed) return console.warn(`This system has no apt. Install its equivalents of: ${wanted.join(' ')}`);
  const missing = wanted.filter((name) => !installed.has(name) && needsApt(name));
  if (missing.length === 0) return;
  console.log(`Installing the missing system packages: ${missing.join(' ')}`);
  const aptGet = [
    ...(process.getuid() === 0 ? [] : ['sudo']),
    'env',
    'DEBIAN_FRONTEND=noninteractive',
    'apt-get',
    '-qq',
  ];
  // One broken package source fails the update, though the install may still succeed.
  spawnSync(aptGet[0], [...aptGet.slice(1), 'update'], { stdio: 'inherit' });
  run(...aptGet, 'install', '--yes', '--no-install-recommends', '--no-remove', ...missing);
}

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const packages = readJson('scripts/system-packages.json');
const groups = ['sandbox', ...process.argv.slice(2)];
const unknown = groups.find((group) => !Object.hasOwn(packages, group));
if (unknown !== undefined)
  fail(`There is no package group "${unknown}". Choose from: ${Object.keys(packages).join(', ')}`);

if (!npmPackagesAreCurrent()) run('npm', 'ci', '--include=dev', '--no-audit', '--no-fund');
if (process.platform === 'linux') installSystemPackages([...new Set(groups.flatMap((group) => packages[group]))]);
if (process.platform === 'linux' && groups.includes('stress')) installElectron(run);
