import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { centreOf, contains } from '../../src/model/geometry.ts';
import { findText, layOutText, TextReader } from '../../src/perceive/vision/text-reader.ts';
import { LinuxOcr } from '../../src/platform/linux/ocr/index.ts';
import { loadPlatform } from '../../src/platform/load.ts';
import type { Platform } from '../../src/platform/platform.ts';
import { until, useDesktop } from '../support/desktop.ts';
import { draw, rect, text } from '../support/drawing.ts';
import { startWebServer } from '../support/web.ts';

const english = { languages: ['en'], accurate: true };

describe('the engine', () => {
  const engines = () =>
    execFileSync('ps', ['--ppid', String(process.pid), '-o', 'pid=,args='], { encoding: 'utf8' })
      .split('\n')
      .filter((row) => row.includes('ocr-engine'))
      .map((row) => parseInt(row));

  it('starts on first use, outlives a crash, and ends when idle', async () => {
    const ocr = new LinuxOcr({}, 200);
    const picture = await draw(text(10, 30, 'Still here'));
    expect(engines()).toEqual([]);
    const interrupted = ocr.recognize(picture, english);
    process.kill(engines()[0], 'SIGKILL');
    await expect(interrupted).rejects.toThrow(/^unsupported: the OCR engine stopped/);
    expect(await ocr.recognize(picture, english)).toMatchObject([{ text: 'Still here' }]);
    await expect.poll(engines).toEqual([]);
  });

  it('names the package of a missing language, and does without the session’s', async () => {
    const ocr = new LinuxOcr({ LANG: 'to_TO.UTF-8' });
    const picture = await draw(text(10, 30, 'Welcome'));
    const read = (...languages: string[]) => ocr.recognize(picture, { languages, accurate: false });
    await expect(read('en', 'to')).rejects.toThrow(/^unsupported: .*apt install tesseract-ocr-ton$/);
    await expect(read('../eng')).rejects.toThrow(/^invalid: OCR knows no language/);
    for (const tags of [[], [' DE_de '], ['fra']]) expect(await read(...tags)).toMatchObject([{ text: 'Welcome' }]);
    expect(await ocr.check()).toMatchObject({ status: 'limited', fix: 'sudo apt install tesseract-ocr-ton' });
    await ocr.close();
  });
});

describe('drawn text', () => {
  const ocr = new LinuxOcr({});
  afterAll(() => ocr.close());

  it.each([
    ['de', 'Größe ändern', 'DejaVu Sans'],
    ['fr', 'Fenêtre précédente', 'DejaVu Sans'],
    ['zh-Hans', '打开文件', 'Noto Sans CJK SC'],
  ])('is read in %s, light on dark', async (language, words, font) => {
    const picture = await draw(text(10, 30, words, `fill="#eee" font-family="${font}" font-size="15"`), {
      background: '#303030',
    });
    expect(await ocr.recognize(picture, { languages: [language], accurate: true })).toMatchObject([{ text: words }]);
  });

  it.each([1, 2])('keeps labels apart and numbers whole, in global points at %ix', async (scale) => {
    const body =
      text(10, 30, 'Save the file') +
      text(110, 30, 'Cancel') +
      text(10, 60, '-5') +
      text(110, 60, '-0.50') +
      text(200, 60, 'Visiting hours');
    const lines = await new TextReader(ocr).read('w', await draw(body, { x: -1000, y: 500, scale }), english);
    expect(lines.map((line) => line.text)).toEqual(['Save the file', 'Cancel', '-5', '-0.50', 'Visiting hours']);
    expect(contains({ x: -928, y: 521, width: 12, height: 8 }, centreOf(findText(lines, 'file')[0].bounds))).toBe(true);
  });

  it('reads the bold keys of a keypad, and no arrow', async () => {
    const keys = [...'0123456789D+='];
    const pad = keys.map(
      (key, n) =>
        rect(5 + 50 * n, 10, 44, 40, '#d4d4d4') + text(22 + 50 * n, 35, key, 'font-size="15" font-weight="bold"'),
    );
    const picture = await draw(`${pad.join('')}<path d="M20 80h12l-6 6z"/>`, { width: 700 });
    expect((await new TextReader(ocr).read('w', picture, english)).map((line) => line.text)).toEqual(keys);
  });

  it('is read past a caret that touches it', async () => {
    const picture = await draw(
      text(10, 30, '81') + rect(10, 17, 1, 17) + text(100, 30, 'hello', 'text-anchor="end"') + rect(100, 17, 1, 17),
    );
    expect(layOutText(await ocr.recognize(picture, english))).toBe('81  hello');
  });

  it('is read again only where it changed, with the result of a full read', async () => {
    const recognize = vi.fn(ocr.recognize.bind(ocr));
    const reader = new TextReader({ recognize });
    const fixed = text(10, 30, 'Export settings') + text(10, 115, 'Line below') + text(300, 180, 'Cancel');
    const states = ['Frame 12', 'Frame 13', 'Frame 13 of 240', 'Frame', '', 'Done'];
    for (const [index, status] of states.entries()) {
      const picture = await draw(fixed + text(10, 100, status), { x: 10 * index });
      recognize.mockClear();
      const lines = await reader.read('w', picture, english);
      expect(lines).toEqual(await new TextReader(ocr).read('w', picture, english));
      expect(layOutText(lines)).toBe(['Export settings', status, 'Line below', 'Cancel'].filter(Boolean).join('\n'));
      expect(recognize.mock.calls.map(([bitmap]) => bitmap.height < 30)).toEqual([index > 0]);
    }
    recognize.mockClear();
    const moved = await draw(fixed + text(10, 100, 'Done'), { x: 700 });
    expect((await reader.read('w', moved, english))[0].bounds.x).toBeGreaterThan(700);
    expect(recognize).not.toHaveBeenCalled();
    await reader.read('w', moved, { languages: ['de'], accurate: true });
    expect(recognize).toHaveBeenCalledOnce();
  });

  it('forgets the windows that it read longest ago', async () => {
    const recognize = vi.fn(async () => []);
    const reader = new TextReader({ recognize });
    const picture = await draw('');
    for (let window = 0; window < 40; window++) await reader.read(`w${window}`, picture, english);
    recognize.mockClear();
    await reader.read('w39', picture, english);
    expect(recognize).not.toHaveBeenCalled();
    await reader.read('w0', picture, english);
    expect(recognize).toHaveBeenCalledOnce();
  });

  it('is not imagined where there is none', async () => {
    for (const picture of [
      await draw(rect(20, 20, 80, 30, '#ccc') + rect(150, 20, 14, 14)),
      await draw('', { width: 1, height: 1 }),
    ]) {
      expect(await ocr.recognize(picture, english)).toEqual([]);
    }
  });
});

describe('windows without a tree', () => {
  const desktop = useDesktop();
  let platform: Platform;
  beforeAll(async () => void (platform = await loadPlatform(desktop.env)));
  afterAll(() => platform.close());

  /** Waits until all the phrases show in the front window, and gives the centre of each. */
  async function locate(...phrases: string[]) {
    const reader = new TextReader(platform.ocr);
    let seen = '';
    return (await until(
      async () => {
        const [window] = await platform.windows.list();
        const lines = window ? await reader.read('w', await platform.capture.region(window.bounds), english) : [];
        seen = layOutText(lines);
        const matches = phrases.map((phrase) => findText(lines, phrase));
        return matches.every((found) => found.length === 1) && matches.map(([{ bounds }]) => centreOf(bounds));
      },
      () => `${phrases} in: ${seen}`,
    )) as { x: number; y: number }[];
  }

  /** `clicked` is the app's own record. */
  async function clickEach(labels: string[], clicked: () => unknown[]) {
    const person = await desktop.person();
    for (const [index, { x, y }] of (await locate(...labels)).entries()) {
      await person.click(x, y);
      await expect.poll(clicked).toEqual(labels.slice(0, index + 1));
    }
  }

  it('reads xterm’s bitmap font', async () => {
    const rows = [
      'On branch main',
      'Tests: 42 passed, 3 failed',
      'jumpy glyph query [config]',
      'Do you want to continue?',
    ];
    desktop.start('xterm', ['-hold', '-e', 'printf', '%s\\n', ...rows]);
    const places = await locate(...rows);
    expect(places.map(({ y }) => Math.round((y - places[0].y) / 13))).toEqual([0, 1, 2, 3]);
  });

  it('finds the buttons of a Tk window where clicks reach them', async () => {
    const labels = ['Item 12', 'Item 13', 'Saved', 'Save', '7'];
    const script = join(desktop.home, 'buttons.tcl');
    const buttons = labels.map(
      (label, n) => `pack [button .b${n} -text {${label}} -command {puts {${label}}}] -side left`,
    );
    writeFileSync(script, buttons.join('\n'));
    const app = desktop.start('wish', [script]);
    await clickEach(labels, () => app.stdout().split('\n').filter(Boolean));
  });

  it('finds text on a canvas: on colour, in small frames, and in large type', async () => {
    const page = `<canvas id="c" width="600" height="300"></canvas><script src="/page.js"></script><script>
      const pen = c.getContext('2d');
      const fade = pen.createLinearGradient(0, 0, 600, 300);
      fade.addColorStop(0, '#124');
      fade.addColorStop(1, '#a3c');
      pen.fillStyle = fade;
      pen.fillRect(0, 0, 600, 300);
      pen.fillStyle = pen.strokeStyle = '#fff';
      for (const x of [20.5, 48.5, 76.5]) pen.strokeRect(x, 200.5, 24, 24);
      const texts = [['LEVEL 42', 'bold 48px', 20, 70], ['Render clip', '12px', 20, 140], ['6', '14px', 28, 218], ['8', '14px', 56, 218]];
      const boxes = texts.map(([words, font, x, y]) => {
        pen.font = font + ' sans-serif';
        pen.fillText(words, x, y);
        return [words, x, y, pen.measureText(words)];
      });
      c.onclick = ({ offsetX, offsetY }) => fixture.log('click', { name: boxes.find(([, x, y, size]) =>
        offsetX >= x && offsetX <= x + size.width && offsetY <= y && offsetY >= y - size.actualBoundingBoxAscent)?.[0] });
    </script>`;
    const server = desktop.own(await startWebServer({ '/canvas': page }));
    await desktop.launch('chromium', [`--app=${server.url}/canvas`]);
    await clickEach(['LEVEL 42', 'Render clip', '6', '8'], () => server.log.all('click').map(({ name }) => name));
  });

  it('keeps the labels of rounded buttons apart, where they touch at scale 2', async () => {
    const labels = ['OK', 'Cancel'];
    const buttons = labels.map(
      (name) => `<button onclick="fixture.log('click', { name: '${name}' })">${name}</button>`,
    );
    const page = `<script src="/page.js"></script><p>${buttons.join('')}<button disabled>Disabled</button>`;
    const server = desktop.own(await startWebServer({ '/buttons': page }));
    await desktop.launch('chromium', ['--force-device-scale-factor=2', `--app=${server.url}/buttons`]);
    await clickEach(labels, () => server.log.all('click').map(({ name }) => name));
  });
});
