// What real pages are made of: bars that stay in place, widgets of their own, masks. The page's log is the judge.
import { readFileSync } from 'node:fs';
import { beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { refOf } from '../support/agent.ts';
import { isAvailable } from '../support/apps.ts';
import { useDesktop } from '../support/desktop.ts';
import { CHROMIUM_EXPOSED, useAgent, useBusyPerson } from '../support/session.ts';
import { startWebServer, type WebServer } from '../support/web.ts';

const PAGE = readFileSync(new URL('../fixtures/pages/widgets.html', import.meta.url), 'utf8');

describe.each((['chromium', 'firefox'] as const).filter(isAvailable))('%s', (browser) => {
  const desktop = useDesktop();
  const { call, refusal } = useAgent(desktop);
  useBusyPerson(desktop);
  let web: WebServer;

  const heard = (expected: object) => expect.poll(() => web.log.state()).toMatchObject(expected);
  const clicked = async () => {
    await web.log.state();
    return [...new Set(web.log.all('click').map(({ name }) => name))];
  };

  beforeAll(async () => {
    web = desktop.own(await startWebServer({ '/': PAGE }));
    await desktop.launch(browser, [...(browser === 'chromium' ? CHROMIUM_EXPOSED : []), web.url]);
    await call('wait_for', { window: 'Widgets', target: 'textbox "Guest"', timeoutMs: 30_000 });
    await web.log.waitFor('ready');
  });
  beforeEach(() => web.log.clear());

  test('a number field is filled, changed and emptied', async () => {
    for (const value of [7, 8, '']) {
      await call('set_value', { target: 'spinbutton "Count"', value });
      await heard({ count: String(value) });
    }
  });

  test('a mask may space digits, but not make another number of them', async () => {
    expect(await call('set_value', { target: 'textbox "Phone"', value: '5551234567' })).toContain('(555) 123-4567');
    expect(await refusal('set_value', { target: 'textbox "Price"', value: '1234' })).toContain('now holds "12.34"');
  });

  test('an option is chosen from a list with groups, and from far down a long one', async () => {
    for (const car of ['Audi', 'Volvo']) {
      await call('set_value', { target: 'combobox "Car"', value: car });
      await heard({ car });
    }
    await call('set_value', { target: 'combobox "Year"', value: '1984' });
    await heard({ year: '1984' });
  });

  test('an option joins a selection, and a list is set to one alone', async () => {
    await call('set_value', { target: 'option "Kale"', value: true });
    await heard({ toppings: ['Egg', 'Kale'] });
    await call('set_value', { target: 'listbox "Toppings"', value: 'Ham' });
    await heard({ toppings: ['Ham'] });
  });

  test("a page's own combobox, menu and slider hear of what is set", async () => {
    expect(await call('set_value', { target: 'combobox "City"', value: 'Par' })).toContain('no suggestion was chosen');
    await call('set_value', { target: 'combobox "City"', value: 'Parma' });
    await call('invoke', { target: 'button "Actions"', menu: 'Rename' });
    await call('set_value', { target: 'slider "Level"', value: 8 });
    await heard({ 'city choice': 'Parma', 'actions choice': 'Rename', level: 8 });
  });

  test('a checkbox that the page hides is set without a search by the wheel', async () => {
    expect(await call('set_value', { target: 'checkbox "Wifi"', value: true })).toContain('(accessibility');
    await heard({ wifi: true });
  });

  test('the pointer hits an open branch and a wrapped link, not what their bounds take in', async () => {
    await call('click', { target: 'treeitem "Folder"' });
    await call('click', { target: 'link "this link"', modifiers: ['alt'] });
    expect(await clicked()).toEqual(['folder', 'wrapped']);
  });

  test("a short list that reuses its rows is searched whole, and a button is not taken for another row's", async () => {
    await call('scroll', { target: 'list "People"', to: '"Person 12"' });
    const remove = refOf(await call('snapshot', { target: 'list "People"' }), 'button "Remove"');
    await web.log.command('shift');
    await call('wait_for', { target: 'button "Shifted"' });
    expect(await refusal('click', { target: remove })).toMatch(/^stale: the row of/);
    expect(await clicked()).toEqual([]);
  });

  test('nothing is clicked or typed through a veil', async () => {
    await web.log.command('veil', true);
    await call('wait_for', { target: '"We use cookies"' });
    const reply = await refusal('type_text', { target: 'textbox "Guest"', text: 'x', timeoutMs: 0 });
    await web.log.command('veil', false);
    await call('wait_for', { target: '"We use cookies"', state: 'gone' });
    expect(reply).toMatch(/is covered by .*We use cookies/);
    expect(await clicked()).toEqual([]);
  });

  test('keys go to the address bar or to the page, as the reply says', async () => {
    await call('type_text', { target: 'textbox "Guest"', text: 'A' });
    await call('press_key', { keys: 'mod+l' });
    expect(await call('press_key', { keys: 'End' })).toMatch(/^pressed "End" in \w+ "[^"]*address/i);
    await call('type_text', { target: 'textbox "Guest"', text: 'da' });
    await heard({ guest: 'Ada' });
  });

  test('what is scrolled to is not clicked through a header or banner, nor while it glides', async () => {
    await call('click', { target: 'button "Low"', count: 2 });
    await call('type_text', { target: 'textbox "Middle"', text: 'here' });
    expect(await clicked()).toEqual(['low', 'middle']);
    await heard({ middle: 'here' });
  });

  test.runIf(browser === 'chromium')('a read says why the find bar is all that there is', async () => {
    await call('press_key', { keys: 'mod+f' });
    await call('wait_for', { target: 'textbox "Find"' });
    expect(await call('snapshot')).toContain('Escape closes it');
  });
});
