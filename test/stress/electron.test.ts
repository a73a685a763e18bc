// What Electron adds to a page: its own menus and dialogs. The forms suite runs on it in desktops.test.ts.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { ELECTRON_PROGRAM } from '../../scripts/electron.mjs';
import { isAvailable } from '../support/apps.ts';
import { useDesktop } from '../support/desktop.ts';
import { CHROMIUM_FLAGS } from '../support/home.ts';
import { useAgent, useBusyPerson } from '../support/session.ts';
import { QUIET_MODE, under } from '../support/variant.ts';
import { startWebServer, type WebServer } from '../support/web.ts';

const serveForm = () => startWebServer({ '/password': 'secret' });
const formAt = ({ url }: WebServer) => `${url}/form?title=Shell&rows=3`;

describe.skipIf(!isAvailable('electron'))('started by launch_app', () => {
  const desktop = useDesktop();
  const { call, refusal } = useAgent(desktop);
  useBusyPerson(desktop);
  let web: WebServer;
  const chosen = () => web.log.all('menu').map(({ name }) => name);

  beforeAll(async () => {
    web = desktop.own(await serveForm());
    await call('launch_app', { app: ELECTRON_PROGRAM, args: [...CHROMIUM_FLAGS, formAt(web)], timeoutMs: 60_000 });
    await call('wait_for', { target: 'button "OK"', timeoutMs: 30_000 });
  });
  beforeEach(() => web.log.clear());

  test('its page has a tree that stays fresh while it is covered', async () => {
    await call('type_text', { target: 'textbox "Name"', text: 'Zoë', mode: QUIET_MODE });
    expect(await web.log.state()).toMatchObject({ Name: 'Zoë' });
    await web.log.command('set_status', 'Finished');
    await call('wait_for', { target: '"Finished"' });
  });

  test('its menu bar is followed by path, without the keys that the items show', async () => {
    for (const item of ['Archive', 'Rename', 'Previous', 'Pinned', 'Share > By link'])
      await call('invoke', { menu: `Project > ${item}`, mode: QUIET_MODE });
    await expect.poll(chosen).toEqual(['Archive', 'Rename', 'Previous', 'Pinned', 'By link']);
  });

  test('a wrong path lists what there is, and leaves no menu open', async () => {
    expect(await refusal('invoke', { menu: 'Tools > Archive' })).toMatch(/^not_found: .*"Project", "File"/);
    expect(await refusal('invoke', { menu: 'Project > Share > By post' })).toMatch(/"By mail", "By link"/);
    expect(await call('snapshot')).not.toContain('Pinned');
    expect(chosen()).toEqual([]);
  });

  test('its context menu and its shortcuts work', async () => {
    await call('invoke', { target: 'textbox "Notes"', menu: 'Translate', mode: QUIET_MODE });
    await call('press_key', { keys: 'mod+e', mode: QUIET_MODE });
    await expect.poll(chosen).toEqual(['Translate', 'Archive']);
  });

  test('a message box is read and answered', async () => {
    expect(await call('invoke', { menu: 'Project > Close draft' })).toContain('+ dialog "Draft"');
    expect(await call('snapshot')).toContain('Keep the draft?');
    expect(await call('click', { target: '"Discard"' })).toContain('- dialog "Draft"');
    expect(await web.log.waitFor('dialog')).toMatchObject({ name: 'Discard' });
  });

  test.skipIf(under('german'))(
    'words that a dialog shares with the page behind it mean those of the dialog',
    async () => {
      await call('invoke', { menu: 'Project > Export' });
      expect(await call('click', { target: '"Cancel"', timeoutMs: 20_000 })).toContain('- dialog "Choose a place"');
      expect((await web.log.waitFor('file')).value).toBe('');
      expect(web.log.all('click')).toEqual([]);
    },
  );

  test('a save dialog takes a new path, and an old one only with overwrite', async () => {
    const [fresh, old] = [join(desktop.home, 'new ü.txt'), join(desktop.home, 'old.txt')];
    writeFileSync(old, 'old');
    await call('invoke', { menu: 'Project > Export' });
    await call('file_dialog', { path: fresh, timeoutMs: 20_000 });
    await call('invoke', { menu: 'Project > Export' });
    expect(await refusal('file_dialog', { path: old, timeoutMs: 20_000 })).toMatch(/^not_actionable: .*exists/);
    await call('file_dialog', { path: old, overwrite: true });
    await expect.poll(() => web.log.all('file').map(({ value }) => value)).toEqual([fresh, old]);
  });

  test('an open dialog is known by its button, and takes a second path after a first', async () => {
    const [first, second] = [join(desktop.home, 'first.txt'), join(desktop.home, 'second.txt')];
    for (const path of [first, second]) writeFileSync(path, 'text');
    await call('invoke', { menu: 'Project > Restore' });
    await call('file_dialog', { path: first, confirm: false, timeoutMs: 20_000 });
    await call('file_dialog', { path: second });
    expect((await web.log.waitFor('file')).value).toBe(second);
  });
});

describe.skipIf(!isAvailable('electron'))('started by the person, without accessibility', () => {
  const desktop = useDesktop({ accessibility: false });
  const { call } = useAgent(desktop);

  test('it is worked by OCR, and the snapshot says how to get a tree', async () => {
    const web = desktop.own(await serveForm());
    await desktop.launch('electron', [formAt(web)]);
    await call('wait_for', { window: 'form-shell', target: '"Cancel"', timeoutMs: 30_000 });
    expect(await call('snapshot')).toContain('start it with launch_app');
    await call('click', { target: '"Cancel"' });
    expect(await web.log.waitFor('click')).toMatchObject({ name: 'Cancel' });
  });
});
