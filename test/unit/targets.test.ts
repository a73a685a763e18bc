import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseAddress, parseRange } from '../../src/model/cell.ts';
import { DeskhandError } from '../../src/model/errors.ts';
import { quote } from '../../src/model/quote.ts';
import { locate } from '../../src/perceive/locate.ts';
import { Look } from '../../src/perceive/look.ts';
import { labelOf, matchStep } from '../../src/perceive/matching.ts';
import { plainName } from '../../src/perceive/names.ts';
import { parseTarget, type Step } from '../../src/perceive/target.ts';
import { element, eyesOn } from '../support/elements.ts';

const SEEDED = { seed: 20270102, numRuns: 2000 };
const stepsOf = (text: string) => (parseTarget(text) as { steps: Step[] }).steps;

describe('reading a target', () => {
  test.each([
    ['e12', { kind: 'elements', ref: 'e12', steps: [] }],
    [' E12 ', { kind: 'elements', ref: 'e12', steps: [] }],
    ['button "Save" e12', { kind: 'elements', ref: 'e12', steps: [] }],
    ['640, -480', { kind: 'point', point: { x: 640, y: -480 } }],
    ['ocr "Export"[nth=2]', { kind: 'ocr', name: 'Export', nth: 2 }],
    ['image "a b.png"', { kind: 'image', file: 'a b.png' }],
    ["Button 'Save'", { steps: [{ role: 'button', name: 'Save' }] }],
    ['button “Save”', { steps: [{ role: 'button', name: 'Save' }] }],
    ['row "Ada" checkbox', { steps: [{ role: 'row', name: 'Ada' }, { role: 'checkbox' }] }],
    ['dialog "Export" "Name"', { steps: [{ role: 'dialog', name: 'Export' }, { name: 'Name' }] }],
    ['e3 menu_item', { ref: 'e3', steps: [{ role: 'menuitem' }] }],
    ['checkbox[checked=false]', { steps: [{ states: [{ state: 'checked', present: false }] }] }],
    ['button [enabled]', { steps: [{ states: [{ state: 'disabled', present: false }] }] }],
    ['slider[value=50][nth=-1]', { steps: [{ value: '50', nth: -1 }] }],
  ])('%s', (text, expected) => {
    expect(parseTarget(text)).toMatchObject(expected);
  });

  test.each([
    ['', 'empty'],
    ['Save', 'Text goes in quotes'],
    ['buton "Save"', 'the nearest is button'],
    ['button "Save', 'never closed'],
    ['row[nth=0]', 'counts from 1'],
    ['row[first]', 'no filter'],
    ['button /(/', 'missing closing'],
    ['ocr button', 'write ocr'],
    ['#save', 'in quotes'],
    ['"a" '.repeat(600), 'at most 2000'],
  ])('refuses %s', (text, cause) => {
    expect(() => parseTarget(text)).toThrow(new RegExp(`^invalid: .*${cause}`));
  });

  test('any text, once quoted, is that very name', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'binary', maxLength: 60 }), (name) => {
        expect(stepsOf(`button ${quote(name)}`)).toEqual([{ role: 'button', name, states: [] }]);
      }),
      SEEDED,
    );
  });

  test('anything at all is a target or is invalid', () => {
    const piece = fc.constantFrom(
      '"',
      "'",
      '/',
      '\\',
      '[',
      ']',
      '=',
      ' ',
      ',',
      '-',
      'e1',
      'row',
      'nth',
      'value',
      'ocr',
      '7',
      'é',
      '(',
      '*',
    );
    fc.assert(
      fc.property(fc.string({ unit: piece, maxLength: 14 }), (text) => {
        try {
          expect(parseTarget(text).kind).toBeDefined();
        } catch (error) {
          expect(error).toBeInstanceOf(DeskhandError);
          expect(error).toMatchObject({ code: 'invalid' });
        }
      }),
      { ...SEEDED, numRuns: 10_000 },
    );
  });

  test('a pattern that would backtrack for ever is answered', () => {
    const [step] = stepsOf('button /(a+)+$/');
    expect(matchStep(element('button', `${'a'.repeat(300)}!`), step!)).toEqual([]);
  });
});

test.each([
  ['_Save As…', 'save as'],
  ['Save As...\tCtrl+Shift+S', 'save as'],
  ['&Open (Ctrl+O)', 'open'],
  ['Pi [Ctrl+P]', 'pi'],
  ['Next (F3)', 'next'],
  ['Name:', 'name'],
  ['保存(_S)', '保存'],
  ['Cafe\u0301\u00a0 noir', 'café noir'],
  ['Find & Replace', 'find & replace'],
  ['…', '…'],
])('the plain name of %j is %j', (name, plain) => {
  expect(plainName(name)).toBe(plain);
});

describe('matching', () => {
  const row = (...cells: string[]) =>
    element('row', '', [...cells.map((cell) => element('cell', cell)), element('checkbox')]);
  const root = element('window', 'Save', [
    element('label', 'Name'),
    element('textbox', 'Name', { value: 'Ada Lovelace' }),
    element('button', 'save'),
    element('button', '', [element('label', 'Save')]),
    element('button', 'Delete all', { states: ['disabled'] }),
    element('menuitemcheckbox', 'Wrap'),
    element('table', '', [row('Ada', 'London'), row('Alan', 'London')]),
  ]);
  const found = (text: string, partial = false) =>
    matchStep(root, stepsOf(text)[0]!, { partial }).map(({ element: each }) => `${each.role} ${labelOf(each)}`);

  test.each([
    ['button "Save"', ['button Save']],
    ['button "SAVE"', ['button save', 'button Save']],
    ['"Name"', ['textbox Name']],
    ['"Ada Lovelace"', ['textbox Name']],
    ['row "London"', ['row Ada', 'row Alan']],
    ['row[nth=-1]', ['row Alan']],
    ['row[nth=3]', []],
    ['menuitem "wrap"', ['menuitemcheckbox Wrap']],
    ['button[disabled]', ['button Delete all']],
    ['button /^del/i', ['button Delete all']],
    ['"Delete"', []],
  ])('%s', (text, expected) => {
    expect(found(text)).toEqual(expected);
  });

  test('looking takes a whole word within a longer text', () => {
    expect(found('"Delete"', true)).toEqual(['button Delete all']);
    expect(found('"Del"', true)).toEqual([]);
  });

  test('a step looks only inside the one before', () => {
    const [ada] = matchStep(root, stepsOf('row "Ada"')[0]!);
    const boxes = matchStep(root, stepsOf('checkbox')[0]!, { scopes: new Set([ada!.element.id]) });
    expect(boxes.map(({ ancestors }) => ancestors[0])).toEqual([ada!.element]);
  });
});

test('cell addresses', () => {
  expect(parseAddress('$aa$10')).toEqual({ row: 9, column: 26 });
  expect(parseAddress('A0')).toBeUndefined();
  expect(parseRange('C1:A5')).toEqual([
    { row: 0, column: 0 },
    { row: 4, column: 2 },
  ]);
});

test('a lone match off screen is not acted on while the rest of its list is unsearched', async () => {
  const rows = [element('row', 'Near'), element('row', 'Far', { states: ['offscreen'] })];
  const look = await Look.take(eyesOn(element('window', '', [element('table', '', { children: rows, unread: 7 })])));
  const seek = (target: string, acting: boolean) => locate(look, parseTarget(target), { acting });
  await expect(seek('row "Far"', true)).rejects.toThrow(/^ambiguous: .*7 more[^]*\nrow "Far" e\d+/);
  expect(await seek('row "Far"', false)).toHaveLength(1);
  expect(await seek('row "Near"', true)).toHaveLength(1);
});
