// Writing a spreadsheet's cell, which takes text only through its editor.
import { flatten, is, VALUE_LIMIT, type Element } from '../model/element.ts';
import { DeskhandError, ignoring } from '../model/errors.ts';
import { quote } from '../model/quote.ts';
import { poll } from '../model/time.ts';
import { focusOn, pressKeys, typeKeys } from './keyboard.ts';
import type { Deed } from './path.ts';
import type { Scene } from './scene.ts';
import { inspectAgain, type Subject } from './subject.ts';
import { paste } from './writing.ts';

const READ_BACK_MS = 2000;
/** Numbers and formulas. Other text would be corrected as it is keyed: "(c)" to "©", "1/2" to "½". */
const SAFE_AS_KEYS = /^(-?\d+([.,]\d+)?|=[ -~]{0,200}[\d)])$/;

export function isCell({ element, ancestors }: Subject): boolean {
  return element?.role === 'cell' && ancestors[0]?.sheet === true;
}

/** A sheet shows a formula's result, and a number or date in the cell's own format. */
function isReformatted(text: string): boolean {
  return /^[=+-]/.test(text) || /^[^\p{L}]*\d[^\p{L}]*(e[+-]?\d+|[ap]m)?$/iu.test(text) || /^(true|false)$/i.test(text);
}

async function pasteInEditor(scene: Scene, subject: Subject, text: string): Promise<void> {
  const lines = scene.actor.secrets.redact(text).toLowerCase().split('\n');
  // The editor has the focus as a whole, or in its last line.
  const beginnings = [lines[0]!, lines.at(-1)!].filter(Boolean).map((line) => line.slice(0, 100));
  const isEditor = (element: Element): boolean =>
    is(element, 'focused') &&
    element.role !== 'cell' &&
    beginnings.some((beginning) => (element.value ?? element.name).toLowerCase().startsWith(beginning));
  const showing = async (): Promise<boolean> =>
    flatten((await scene.eyes.platform.tree.read(subject.window, { reach: 'screen' })).root).some(isEditor);
  // A key opens the editor, empty. Select All would not do: it takes effect late, or on the whole sheet.
  await pressKeys(scene, subject, 'Space Backspace');
  await paste(scene, subject, text, () => poll(showing, READ_BACK_MS, scene.signal));
}

/** Keyed where the decimal sign is a comma, 1.5 would become text, and 1.234 a thousand times too much. */
async function setFraction(scene: Scene, subject: Subject, text: string): Promise<boolean> {
  const { window, element } = subject;
  if (!text.includes('.') || String(Number(text)) !== text || !element!.abilities.includes('setNumber')) return false;
  const set = scene.via('number', subject, {
    accessibility: (tree) => tree.setNumber(window, element!.id, Number(text)),
  });
  return (await set.catch(ignoring('unsupported'))) !== undefined;
}

async function refuseOpenEditor(scene: Scene, { window }: Subject): Promise<void> {
  const { root } = await (await scene.look()).tree(window);
  if (!flatten(root).some((element) => element.role === 'paragraph' && is(element, 'focused'))) return;
  throw new DeskhandError(
    'not_actionable',
    'a cell is being edited, so nothing was sent. Press Enter or Escape first.',
  );
}

export async function writeCell(scene: Scene, subject: Subject, text: string): Promise<Deed> {
  const read = async (): Promise<string> => (await inspectAgain(scene, subject)).value ?? '';
  const before = await read();
  const literal = scene.actor.secrets.redact(text.replace(/^'/, ''));
  await refuseOpenEditor(scene, subject);
  await focusOn(scene, subject);
  if (await setFraction(scene, subject, text)) {
    await pressKeys(scene, subject, 'Down');
  } else {
    if (SAFE_AS_KEYS.test(text)) await typeKeys(scene, subject, text);
    else if (text) await pasteInEditor(scene, subject, text);
    // Delete takes off what was completed from the column's other entries.
    // Outside the editor it would empty all that is selected, so an empty text is entered too.
    await pressKeys(scene, subject, text ? 'Delete Enter' : 'Space Backspace Enter');
  }
  await scene.flush();

  let now = before;
  // Text around the very characters that were sent is no format: something else was typed too.
  const couldBeResult = (): boolean =>
    isReformatted(text) && now !== '' && !(now.includes(text) && /\p{L}{5}/u.test(now.replace(text, '')));
  const taken = (): boolean =>
    now === text ||
    (now !== '' && literal.startsWith(now) && (now === literal || now.length >= VALUE_LIMIT)) ||
    (couldBeResult() && now !== before);
  await poll(
    async () => ((now = await read()), taken()),
    isReformatted(text) && before !== '' ? READ_BACK_MS / 4 : READ_BACK_MS,
    scene.signal,
  );
  const summary = `set ${subject.label}; it shows ${quote(now, 80)}`;
  if (taken()) return { summary, subject, outcome: 'confirmed' };
  // Another formula may give the same result.
  if (couldBeResult()) return { summary, subject, outcome: 'unconfirmed' };
  if (text.startsWith('=') && now === '') {
    scene.notes.push('a formula that gives an error has no text to read: see it with screenshot');
    return { summary, subject, outcome: 'unconfirmed' };
  }
  const cause =
    now === before
      ? 'Take a snapshot: the sheet may be protected, or asking something'
      : 'The app changed it as it was entered, as AutoCorrect does';
  throw new DeskhandError(
    'not_actionable',
    `the text was sent, but ${subject.label} shows ${quote(now, 200)}. ${cause}.`,
  );
}
