// The built package, through a real MCP client, on the stand-in.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { grantControl, takeBackControl } from '../../src/safety/controls.ts';
import { refOf, startAgent, type Agent } from '../support/agent.ts';
import { PASSWORD_MARKER } from '../support/form.ts';
import { onStandIn, useMac } from './harness.ts';

import { CRASH } from './stand-in/wire.ts';

onStandIn('an agent on macOS', () => {
  const mac = useMac();
  const window = 'Form';
  let agent: Agent;
  const lastValue = (name: string) => mac.form.log.all('change', name).at(-1)?.value;

  beforeEach(async () => {
    await grantControl(mac.env);
    agent = await startAgent(mac.env);
  });
  afterEach(() => agent.stop());

  test('reads a window, and acts only after a handover', async () => {
    const snapshot = await agent.call('snapshot', { window });

    for (const line of ['textbox "Name"', 'checkbox "Subscribe"', 'combobox "Colour"', '"Row 5"', 'menuitem "File"'])
      expect(snapshot).toContain(line);
    expect(snapshot).not.toContain(PASSWORD_MARKER);
    expect(snapshot).not.toContain('"Row 6"');

    await takeBackControl(mac.env);
    expect(await agent.refusal('click', { window, target: 'button "OK"' })).toMatch(/^no_control/);
    expect(mac.form.log.events).toEqual([]);
  });

  test('fills in the form behind the terminal, whose focus and pointer stay', async () => {
    const mode = 'background';
    await agent.call('type_text', { window, mode, target: 'textbox "Name"', text: 'Zoë 😀' });
    await agent.call('type_text', { mode, target: 'textbox "Notes"', text: 'Two\nLines é', method: 'keys' });
    await agent.call('press_key', { mode, keys: 'Backspace' });
    await agent.call('set_value', { mode, target: 'checkbox "Subscribe"', value: true });
    await agent.call('set_value', { mode, target: 'combobox "Colour"', value: 'Blue' });
    await agent.call('set_value', { mode, target: 'slider "Volume"', value: 70 });
    await agent.call('invoke', { mode, menu: 'View > Word wrap' });
    await agent.call('click', { mode, target: '"Row 80"' });
    await agent.call('click', { mode, target: 'button "OK"' });

    expect(['Name', 'Notes', 'Subscribe', 'Colour', 'Volume', 'Rows'].map(lastValue)).toEqual([
      'Zoë 😀',
      'Two\nLines ',
      true,
      'Blue',
      70,
      'Row 80',
    ]);
    expect(mac.form.log.all('menu', 'Word wrap')).toHaveLength(1);
    expect(mac.form.log.all('click', 'OK')).toHaveLength(1);
    expect(mac.desktop.activations).toEqual(['person']);
    expect(mac.desktop.pointer).toEqual({ x: 5, y: 5 });
    expect(mac.terminal.log.events).toEqual([]);
  });

  test('launches the calculator and multiplies', async () => {
    await agent.call('launch_app', { app: 'calculator' });
    let reply = '';
    for (const key of '12×34=') reply = await agent.call('click', { target: `button "${key}"` });
    expect(mac.desktop.apps.at(-1)!.keyWindow!.children[0].spec.AXValue).toBe('408');
    expect(reply).toContain('"408"');
    expect(mac.desktop.front).toBe(mac.terminal);
  });

  test('uses the real pointer and keyboard, and pastes without losing the clipboard', async () => {
    const mode = 'foreground';
    await agent.call('clipboard', { text: 'theirs' });
    await agent.call('type_text', { window, mode, target: 'textbox "Name"', text: 'Ab', method: 'keys' });
    await agent.call('type_text', { mode, target: 'textbox "Name"', text: ' pasted', method: 'paste' });
    await agent.call('invoke', { mode, target: '"Context area"', menu: 'Erase' });
    expect(lastValue('Name')).toBe('Ab pasted');
    expect(mac.form.log.all('menu', 'Erase')).toHaveLength(1);
    expect(await agent.call('clipboard')).toContain('theirs');
    expect([...mac.desktop.keysDown]).toEqual([]);
    expect(mac.terminal.log.events).toEqual([]);
  });

  test("an app that wakes after its paste has timed out, and deskhand has gone, gets nothing of the person's", async () => {
    mac.desktop.copy({ 'public.utf8-plain-text': 'theirs' });
    const paste = { window, target: 'textbox "Name"', text: 'ours', method: 'paste' };
    mac.intercepts.set('CGEventPost', (proceed) => ((mac.form.frozen = true), proceed()));
    expect(await agent.refusal('type_text', paste)).toMatch(/^timeout: /);
    await agent.stop();
    const borrower = { handle: 0, pid: mac.terminal.pid, pastesApart: false };
    await expect(mac.platform.clipboard.lend('next', borrower)).rejects.toThrow(/^timeout: .*an earlier paste/);
    mac.form.wake();
    await expect.poll(() => lastValue('Name')).toBe('ours');
    await expect.poll(() => mac.desktop.pasted()).toBe('theirs');
  });

  test('opens the menu bar only in front, and closes it after a wrong path', async () => {
    const menu = 'File > Nope';
    expect(await agent.refusal('invoke', { window, menu, mode: 'background' })).toMatch(/^(unsupported|not_found)/);
    expect(mac.desktop.activations).toEqual(['person']);
    expect(await agent.refusal('invoke', { window, menu })).toMatch(/^not_found.*"New", "Confirm…", "Save As…"/);
    expect(mac.form.root.find('File').spec.AXSelected).toBeFalsy();
    await agent.call('invoke', { window, menu: 'File > New', mode: 'foreground' });
    expect(mac.form.log.all('menu')).toEqual([{ event: 'menu', name: 'New' }]);
  });

  test('answers a modal dialog', async () => {
    expect(await agent.call('click', { window, target: 'button "Open dialog"' })).toContain('+ dialog "Confirm"');
    await agent.call('click', { target: 'button "Yes"' });
    expect(mac.form.log.all('dialog')).toEqual([{ event: 'dialog', name: 'Yes' }]);
  });

  test('saves through the sheet, and replaces a file only when told to', async () => {
    const path = join(mac.home, 'Résumé 1.txt');
    writeFileSync(path, 'old');
    await agent.call('invoke', { window, menu: 'File > Save As' });
    expect(await agent.refusal('file_dialog', { path })).toContain('exists');
    expect(readFileSync(path, 'utf8')).toBe('old');
    await agent.call('file_dialog', { path, overwrite: true });
    expect(readFileSync(path, 'utf8')).toBe('saved by the form');
    expect(mac.desktop.front).toBe(mac.terminal);
  });

  test("opens a file through the panel service's window", async () => {
    const path = join(mac.home, 'in put.txt');
    writeFileSync(path, '');
    await agent.call('click', { window, target: 'button "Open file"' });
    await agent.call('file_dialog', { path });
    expect(mac.form.log.all('file')).toEqual([{ event: 'file', name: 'Open file', value: path }]);
  });

  test('takes a screenshot of a covered window, and clicks what only OCR sees', async () => {
    const { image } = await agent.attempt('screenshot', { window });
    const { data, info } = await sharp(image!.data).raw().toBuffer({ resolveWithObject: true });
    expect([info.width, info.height]).toEqual([620, 480]);
    expect([...data.subarray(0, 3)]).toEqual(mac.form.keyWindow!.surface!.colour);

    await agent.call('click', { window, target: 'ocr "Painted words"' });
    const [{ x, y }] = mac.form.log.all('pointer', 'down');
    expect(Math.hypot(Number(x) - 120, Number(y) - 60)).toBeLessThan(2);
  });

  test('works an app without accessibility by its pixels and real input', async () => {
    mac.form.deaf = true;
    expect(await agent.call('snapshot', { window })).toMatch(/exposes no tree/);
    await agent.call('click', { window, target: '"OK"' });
    await agent.call('press_key', { window, keys: 'x' });
    expect([mac.form.log.all('click', 'OK').length, lastValue('Name')]).toEqual([1, 'x']);
    expect(mac.desktop.front).toBe(mac.terminal);
  });

  test('is told which app needs which permission', async () => {
    Object.assign(mac.desktop.granted, { accessibility: false, capture: false });
    expect(await agent.refusal('snapshot', { window })).toMatch(
      /^no_permission.*"Visual Studio Code".*> Accessibility.*quit and reopen/,
    );
    expect(await agent.call('diagnose')).toMatch(/capture: failed.*Screen & System Audio Recording/);
    mac.desktop.granted.accessibility = true;
    expect(await agent.refusal('screenshot')).toMatch(/^no_permission.*Screen & System Audio Recording/);
  });

  test('survives a crash in a click, which is not repeated, and calls old refs stale', async () => {
    const ref = refOf(await agent.call('snapshot', { window }), 'button "OK"');
    mac.intercepts.set('AXUIElementPerformAction', (proceed) => (proceed(), CRASH));
    expect(await agent.refusal('click', { target: ref })).toContain('crashed');
    expect(mac.form.log.all('click')).toHaveLength(1);
    expect(await agent.refusal('click', { target: ref })).toMatch(/^stale/);
    await agent.call('click', { window, target: 'button "OK"' });
    expect(mac.form.log.all('click')).toHaveLength(2);
  });

  test('asks apps little', async () => {
    const cost = (tool: string, args: object) => mac.roundTrips(() => agent.call(tool, args));
    const first = await cost('snapshot', { window });
    const again = await cost('snapshot', { window });
    const click = await cost('click', { target: 'checkbox "Subscribe"' });
    expect({ first, again }).toEqual({ first: 73, again: 45 });
    // A click looks again until the window is calm, which may take one more look.
    expect(click).toBeLessThanOrEqual(200);
  });
});
