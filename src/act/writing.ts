// Putting text into a field by insertion, paste or keys, and reading it back.
import { is } from '../model/element.ts';
import { DeskhandError, hasCode, ignoring } from '../model/errors.ts';
import { quote } from '../model/quote.ts';
import { poll, sleep, withDeadline } from '../model/time.ts';
import type { TypingMethod } from '../model/vocabulary.ts';
import type { Toolkit } from '../model/window.ts';
import type { Borrower } from '../platform/platform.ts';
import type { ActionResult } from './actor.ts';
import { focusOn, pressKeys, typeKeys } from './keyboard.ts';
import { expectParagraphs, isParagraph, takesParagraphs } from './paragraphs.ts';
import { routesFor } from './routes.ts';
import type { Scene } from './scene.ts';
import { isSplicedIn } from './splice.ts';
import { inspectAgain, type Subject } from './subject.ts';

/** Longer text goes quicker through the clipboard. On macOS each key has to be paced. */
const LONGEST_KEYED = { linux: 400, macos: 20 };
const READ_BACK_MS = 1500;
const PASTE_MS = 3000;
const PASTE_GRACE_MS = 100;
const NUDGE_AFTER_MS = 200;
/** These paste in the process that takes the keys. */
const NATIVE_TOOLKITS: ReadonlySet<Toolkit> = new Set(['gtk3', 'gtk4', 'qt', 'libreoffice', 'appkit']);
const EDITING_KEYS = {
  linux: { toEnd: 'ctrl+End', selectAll: 'ctrl+a', paste: 'ctrl+v', terminalPaste: 'ctrl+shift+v' },
  macos: { toEnd: 'meta+Down', selectAll: 'meta+a', paste: 'meta+v', terminalPaste: 'meta+v' },
};

export interface Writing {
  text: string;
  /** Replace what is there. */
  clear?: boolean;
  method?: TypingMethod;
  /** It must not pass through the clipboard or be quoted. */
  secret?: boolean;
  /** `none`: it has the focus, or none is wanted. */
  focus: 'needed' | 'unless inserted' | 'none';
}

export interface Written {
  method: Exclude<TypingMethod, 'auto'>;
  /** Undefined if the field cannot be read. */
  outcome?: ActionResult['outcome'];
}

async function chooseMethod(scene: Scene, subject: Subject, writing: Writing): Promise<Written['method']> {
  const { element, toolkit } = subject;
  const { text, clear, secret, method = 'auto' } = writing;
  const insertable = element?.abilities.includes(clear ? 'setText' : 'insertText');
  if (method === 'paste' && secret)
    throw new DeskhandError('invalid', 'a password or secret never goes through the clipboard. Leave method out.');
  if (method === 'insert' && !insertable)
    throw new DeskhandError('unsupported', 'this field takes no insertion. Leave method out.');
  if (method !== 'auto') return method;
  if (!secret && takesParagraphs(subject, text)) return 'paste';
  if (insertable && routesFor('text', toolkit, element, scene.mode)[0] === 'accessibility') return 'insert';
  if (secret || !element || !is(element, 'editable') || element.role === 'terminal') return 'keys';
  // Tab would leave the field and Enter may send it; completion and input methods reorder what is keyed.
  const unsafeAsKeys = /[\t\n]/.test(text) || is(element, 'autocomplete') || element.role === 'combobox';
  const { system, input } = scene.eyes.platform;
  return unsafeAsKeys || text.length > LONGEST_KEYED[system] || (await input.inputMethodActive()) ? 'paste' : 'keys';
}

function borrowerOf({ window: { handle, pid }, toolkit }: Subject): Borrower {
  return { handle, pid, pastesApart: !NATIVE_TOOLKITS.has(toolkit), peeks: toolkit === 'chromium' };
}

/** `arrived` resolves to true once it has seen the text in the app, and to false if it has seen that nothing came. */
export async function paste(
  scene: Scene,
  subject: Subject,
  text: string,
  arrived?: () => Promise<boolean | undefined>,
): Promise<void> {
  const keys = EDITING_KEYS[scene.eyes.platform.system];
  const loan = await scene.eyes.platform.clipboard.lend(text, borrowerOf(subject));
  let pasteDue: boolean | undefined;
  try {
    await pressKeys(scene, subject, subject.element?.role === 'terminal' ? keys.terminalPaste : keys.paste);
    await withDeadline(loan.fetched(), PASTE_MS, `${subject.label} did not take the paste. Try method keys.`);
    // An app may fetch twice, first only to see what there is. The second time it must not get the person's own copy.
    const hasArrived = await arrived?.();
    if (hasArrived !== undefined) pasteDue = !hasArrived;
    if (hasArrived) return;
    await scene.flush();
    await sleep(PASTE_GRACE_MS, scene.signal);
  } catch (error) {
    // Keys that were refused have gone nowhere.
    if (hasCode(error, 'unsupported', 'focus_lost')) pasteDue = false;
    if (hasCode(error, 'timeout')) pasteDue = true;
    throw error;
  } finally {
    await loan.giveBack(pasteDue);
  }
}

/** Without the differences that fields make on their own. */
function comparable(text: string): string {
  return text.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
}

/** A field for a telephone or card number spaces its digits. A point, comma or sign would make another number of them. */
function isSpacedOut(text: string, now: string): boolean {
  const groups = /^\+?[\d(][\d ()/-]{3,40}$/;
  const digitsOf = (number: string): string => number.replace(/[^\d+]/g, '');
  return /^\+?\d+$/.test(text) && groups.test(now) && digitsOf(now) === text;
}

function holds(now: string, before: string, { text, clear }: Writing): boolean {
  if ((clear || before === '') && isSpacedOut(text, now)) return true;
  if (clear) return now === text || now === `${text}\n`;
  return now !== before && isSplicedIn(text, before, now);
}

function mismatch(subject: Subject, now: string, { secret }: Writing, movedOn: boolean): DeskhandError {
  const content = secret
    ? 'something else'
    : `${quote(now, 200)}${now.length > 200 ? ` (${now.length} characters)` : ''}`;
  const cause = movedOn ? 'The focus moved on, so the rest may be in other fields' : 'The app changed or refused it';
  return new DeskhandError(
    'not_actionable',
    `the text was sent, but ${subject.label} now holds ${content}. ${cause}: look before typing again.`,
  );
}

/** Leaves the field so that the text will be all that it holds. */
async function clearFirst(scene: Scene, subject: Subject, text: string): Promise<void> {
  const { selectAll } = EDITING_KEYS[scene.eyes.platform.system];
  // In a paragraph, Select All would take the whole document.
  if (!isParagraph(subject)) return pressKeys(scene, subject, text ? selectAll : `${selectAll} Backspace`);
  await scene.via('action', subject, {
    accessibility: (tree) => tree.setText(subject.window, subject.element!.id, ''),
  });
}

export async function write(scene: Scene, subject: Subject, writing: Writing): Promise<Written> {
  const { element, window } = subject;
  const { text, clear } = writing;
  const { tree, system } = scene.eyes.platform;
  const keys = EDITING_KEYS[system];
  if (element && is(element, 'readonly')) throw new DeskhandError('not_actionable', `${subject.label} is read-only.`);
  const method = await chooseMethod(scene, subject, writing);
  if (writing.secret && method === 'keys' && text.includes('\t'))
    throw new DeskhandError(
      'invalid',
      'the password or secret holds a tab, which would send the rest to another field. Nothing was typed.',
    );

  const readable = element && is(element, 'editable') && !is(element, 'protected') && element.role !== 'terminal';
  const read = async (): Promise<string | undefined> => {
    const content = readable ? await tree.text(window, element.id).catch(ignoring('stale')) : undefined;
    return content === undefined ? undefined : comparable(content);
  };
  const before = await read();
  // What is read has its secrets masked, and so must have what it is compared with.
  const expected = { ...writing, text: comparable(scene.actor.secrets.redact(text)) };
  let now: string | undefined;
  const holdsWithin = (ms: number): Promise<true | undefined> =>
    poll(async () => (now = await read()) === undefined || holds(now, before ?? '', expected), ms, scene.signal);
  const readBack = async (): Promise<true | undefined> => {
    // Once it has shown suggestions, Chromium tells of a field's new text only at its next change of any kind.
    if (
      subject.toolkit === 'chromium' &&
      element &&
      is(element, 'autocomplete') &&
      !(await holdsWithin(NUDGE_AFTER_MS))
    )
      await pressKeys(scene, subject, 'Left Right');
    return holdsWithin(READ_BACK_MS + text.length / 50);
  };

  if (writing.focus === 'needed' || (writing.focus === 'unless inserted' && method !== 'insert')) {
    const { clicked } = await focusOn(scene, subject, method === 'insert');
    if (clicked && !clear && before !== '') await pressKeys(scene, subject, keys.toEnd);
  }
  if (clear && before !== '' && method !== 'insert') await clearFirst(scene, subject, text);
  if (method === 'paste' && takesParagraphs(subject, text)) {
    const arrival = await expectParagraphs(scene, subject, expected.text);
    let arrived: true | undefined;
    // Writer drops the last line end of what is pasted.
    await paste(scene, subject, text.replace(/\n$/, '\n\n'), async () => (arrived = await arrival()));
    return { method, outcome: arrived ? 'confirmed' : 'unconfirmed' };
  }
  let held: true | undefined;
  if (method === 'insert') {
    await scene.via('action', subject, {
      accessibility: () =>
        clear ? tree.setText(window, element!.id, text) : tree.insertText(window, element!.id, text),
    });
  } else {
    if (text && method === 'keys') await typeKeys(scene, subject, text);
    if (text && method === 'paste')
      await paste(scene, subject, text, async () => {
        held = await readBack();
        if (now !== undefined && now !== before) return held;
        return held ? undefined : false;
      });
  }
  if (method !== 'paste' || !text) held = await readBack();

  if (now === undefined) return { method, outcome: element && is(element, 'protected') ? 'unconfirmed' : undefined };
  if (held) return { method, outcome: 'confirmed' };
  // It may have replaced a selection that said the same.
  if (now === before && now.includes(expected.text) && !clear) return { method, outcome: 'unconfirmed' };
  const left = method === 'keys' ? await inspectAgain(scene, subject).catch(ignoring('stale')) : undefined;
  throw mismatch(subject, now, writing, !!left && !is(left, 'focused'));
}
