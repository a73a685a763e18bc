// Capture, the overlay, OCR, the pasteboard, apps, speech and permissions.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Picture } from '../../src/model/bitmap.ts';
import { onStandIn, useMac } from './harness.ts';
import { sheet } from './stand-in/controls.ts';
import { WALLPAPER } from './stand-in/screen.ts';

function colourAt({ data, width, bounds }: Picture, x: number, y: number) {
  const scale = width / bounds.width;
  const start = ((y - bounds.y) * scale * width + (x - bounds.x) * scale) * 3;
  return [...data.subarray(start, start + 3)];
}

onStandIn('services on macOS', () => {
  const mac = useMac();
  const lastRun = () => mac.desktop.programs.at(-1)!;

  test('a region across displays has the finer scale, black between them, and no overlay', async () => {
    const { capture, overlay } = mac.platform;
    await overlay.show('marker', {
      width: 1,
      height: 1,
      channels: 4,
      data: Uint8Array.of(255, 0, 0, 255),
      bounds: { x: -20, y: 10, width: 50, height: 30 },
    });
    const frames = () => [...mac.desktop.panels].map(({ frame, view }) => [frame, view.frame.x]);
    expect(frames()).toEqual([
      [{ x: 0, y: 860, width: 30, height: 30 }, -20],
      [{ x: -20, y: 860, width: 20, height: 30 }, 0],
    ]);
    expect([...mac.desktop.panels][0]).toMatchObject({
      style: 128,
      ignoresMouseEvents: 1,
      opaque: 0,
      hidesOnDeactivate: 0,
      level: 1000,
    });

    const picture = await capture.region({ x: -40, y: -20, width: 140, height: 100 });
    expect([picture.width, picture.height]).toEqual([280, 200]);
    const colours = [
      [-10, 20],
      [10, 20],
      [10, -10],
      [90, 70],
    ].map(([x, y]) => colourAt(picture, x, y));
    expect(colours).toEqual([WALLPAPER, WALLPAPER, [0, 0, 0], mac.terminal.keyWindow!.surface!.colour]);
    expect(readdirSync(mac.home)).toEqual([]);

    await overlay.move('marker', { x: 100, y: 100 });
    expect(frames()).toEqual([[{ x: 100, y: 770, width: 50, height: 30 }, 0]]);
    await overlay.hide('marker');
    expect(frames()).toEqual([]);
  });

  test("a window's picture says so when a sheet sticks out of it", async () => {
    sheet(mac.form.keyWindow!, [], { at: [-30, 28, 680, 100] });
    expect((await mac.platform.capture.window(await mac.window())).bounds).toEqual({
      x: 70,
      y: 80,
      width: 680,
      height: 480,
    });
  });

  test('OCR gives lines and words from the top left, in the languages that Vision has', async () => {
    const { capture, ocr } = mac.platform;
    const picture = await capture.window(await mac.window());
    const line = (await ocr.recognize(picture, { languages: ['zh-TW'], accurate: false })).find(
      ({ text }) => text === 'Painted words',
    )!;
    expect(Object.values(line.bounds).map(Math.round)).toEqual([680, 400, 480, 240]);
    expect(line.words.map(({ text, bounds }) => [text, Math.round(bounds.x)])).toEqual([
      ['Painted', 680],
      ['words', 975],
    ]);
    expect(line.confidence).toBe(0.75);
    await expect(ocr.recognize(picture, { languages: ['el'], accurate: true })).rejects.toThrow(
      /cannot read "el".*de-DE/,
    );
    const dot = { width: 1, height: 1, channels: 3 as const, data: new Uint8Array(3) };
    await expect(ocr.recognize(dot, { languages: [], accurate: true })).rejects.toThrow('The image is too small');
  });

  const borrower = () => ({ handle: 0, pid: mac.form.pid, pastesApart: false });

  test('a loan gives back every type of every item, unless someone has copied since', async () => {
    const { clipboard } = mac.platform;
    mac.desktop.copy(
      { 'public.utf8-plain-text': 'theirs', 'public.png': Buffer.from([0, 255, 1]) },
      { 'public.file-url': 'file:///a' },
    );
    const before = mac.desktop.pasteboard.items;
    let loan = await clipboard.lend('ours', borrower());
    expect([...mac.desktop.pasteboard.items[0].keys()]).toContain('org.nspasteboard.TransientType');
    expect(await mac.desktop.pasted()).toBe('ours');
    await loan.fetched();
    await loan.giveBack();
    expect(mac.desktop.pasteboard.items).toEqual(before);

    loan = await clipboard.lend('ours', borrower());
    mac.desktop.copy({ 'public.utf8-plain-text': 'hunter2', 'org.nspasteboard.ConcealedType': '' });
    await loan.giveBack();
    expect([await mac.desktop.pasted(), await clipboard.readText()]).toEqual(['hunter2', undefined]);
  });

  test('a clipboard that macOS will not hand over is not overwritten', async () => {
    mac.desktop.copy({ 'public.utf8-plain-text': 'theirs' });
    mac.intercepts.set('dataForType:', () => undefined);
    await expect(mac.platform.clipboard.lend('ours', borrower())).rejects.toThrow(/^no_permission/);
    expect(await mac.desktop.pasted()).toBe('theirs');
  });

  test('apps are found as people name them, and start in the background', async () => {
    const { apps } = mac.platform;
    const path = join(mac.desktop.root, 'Applications/Web Browser.app');
    for (const query of [
      ' web browser.APP',
      'Browser',
      'test.browser',
      `${path}/`,
      `${path}/Contents/MacOS/Web Browser`,
    ])
      expect(await apps.resolve(query)).toEqual({ name: 'Web Browser', id: 'test.browser', aliases: [] });
    await expect(apps.resolve('Calc')).rejects.toThrow(/^not_found.*"Calculator"/);

    const { pid } = await apps.launch(await apps.defaultBrowser(), {
      open: ['https://a.test/?x=$y'],
      args: [],
      cwd: mac.home,
    });
    expect(pid).toBe(mac.desktop.apps.at(-1)!.pid);
    expect(lastRun().args).toEqual([
      '-g',
      '-a',
      path,
      '-n',
      '--args',
      '--force-renderer-accessibility',
      '--new-window',
      'https://a.test/?x=$y',
    ]);
    await expect(apps.launch(await apps.resolve('Form'), { open: [], args: ['-x'], cwd: mac.home })).rejects.toThrow(
      /^invalid.*already running/,
    );
    const calculator = await apps.resolve('Calculator');
    mac.desktop.bundles = [];
    expect(await (await apps.launch(calculator, { open: [], args: [], cwd: mac.home })).failure).toContain(
      'Unable to find application',
    );
  });

  test('spoken and notified text stays text', async () => {
    const { voice } = mac.platform;
    await voice.speak('-o x [[[volm 0]] é', new AbortController().signal);
    expect(lastRun()).toEqual({ name: 'say', args: ['-f', '-'], input: '-o x [ [ [volm 0]] é' });
    await voice.notify({ title: '-e', body: '" & (do shell script "x")', sound: false });
    expect(lastRun().args.slice(-3)).toEqual(['--', '-e', '" & (do shell script "x")']);

    const stop = new AbortController();
    const speaking = voice.speak('at length', stop.signal);
    await expect.poll(() => lastRun().input).toBe('at length');
    stop.abort();
    await speaking;
  });

  test('checks name the responsible app and see a new grant; only a request prompts', async () => {
    const { health } = mac.platform;
    const check = async (name: string) => (await health.checks()).find((each) => each.name === name);
    Object.assign(mac.desktop.granted, { capture: false, recording: false });
    mac.desktop.namesResponsibleApp = false;
    expect(await check('capture')).toMatchObject({
      status: 'failed',
      fix: expect.stringMatching(/"iTerm".*Screen & System Audio Recording.*quit and reopen/),
    });
    expect(mac.desktop.prompts).toEqual([]);
    await health.requestPermissions();
    expect(mac.desktop.prompts).toEqual(['capture', 'recording']);
    expect(lastRun().args).toEqual(['x-apple.systempreferences:com.apple.preference.security?Privacy_ScreenCapture']);
    mac.desktop.granted.capture = true;
    expect(await check('capture')).toMatchObject({ status: 'ok' });
  });

  test('every missing permission is an error, and a missing desktop is another', async () => {
    const { input, tree, windows, capture } = mac.platform;
    const window = await mac.window();
    mac.desktop.granted = { accessibility: false, input: false, capture: false, recording: false };
    const attempts = [
      () => windows.list(),
      () => tree.read(window, { reach: 'screen' }),
      () => capture.window(window),
      () => input.hands('real', window, 'appkit'),
      () => input.guard(() => {}, 1000),
      () => input.observe(() => {}),
    ];
    for (const attempt of attempts) await expect(attempt()).rejects.toThrow(/^no_permission.*"Visual Studio Code"/);
    mac.desktop.session = 'none';
    await expect(windows.list()).rejects.toThrow(/^unsupported: there is no desktop/);
  });
});
