import { is, type Element, type ElementDetails, type State } from '../../model/element.ts';
import { DeskhandError, hasCode, ignoring } from '../../model/errors.ts';
import { quote } from '../../model/quote.ts';
import { describeElement } from '../../model/results.ts';
import { CHECKABLE_ROLES, SELECTABLE_ROLES, type Role } from '../../model/roles.ts';
import { poll } from '../../model/time.ts';
import type { Aim } from '../../perceive/eyes.ts';
import { labelOf } from '../../perceive/matching.ts';
import { Fit, fitting } from '../../perceive/names.ts';
import { notableStates } from '../../perceive/outline.ts';
import { isCell, writeCell } from '../cells.ts';
import { itemNamed, itemsIn, noSuchItem, openAndFind, subjectIn } from '../choosing.ts';
import { holdsDate, writeDate } from '../date-field.ts';
import { chooseOption, chooseOptionBySight, closeAgain, OPTION_ROLES } from '../drop-down.ts';
import { pressKeys } from '../keyboard.ts';
import { parseModifiers } from '../keys.ts';
import type { Deed } from '../path.ts';
import { clickOn, PLAIN_CLICK, pointOn } from '../pointing.ts';
import { reveal } from '../reveal.ts';
import { BROWSERS } from '../routes.ts';
import type { Scene } from '../scene.ts';
import { numberIn, stepTo } from '../stepping.ts';
import { aimAt, inspectAgain, type Subject } from '../subject.ts';
import { write } from '../writing.ts';
import { cleanText, refuseLineBreaks } from './keys.ts';

export type Value = string | number | boolean;

const READ_BACK_MS = 1500;
const SUGGESTION_ROLES: ReadonlySet<Role> = new Set(['option']);
const CHOICE_ROLES: ReadonlySet<Role> = new Set(['listbox', 'list', 'tablist', 'radiogroup', 'tree', 'table']);

function toBoolean(value: Value, subject: Subject): boolean {
  const word = String(value).trim().toLowerCase();
  if (['true', 'yes', 'on', '1', 'checked', 'selected'].includes(word)) return true;
  if (['false', 'no', 'off', '0', 'unchecked', 'unselected'].includes(word)) return false;
  const editing = ['cell', 'row'].includes(subject.element!.role)
    ? ' That selects it. To change its text, open its editor (a click, F2 or a menu) and use type_text.'
    : '';
  throw new DeskhandError(
    'invalid',
    `${subject.label} takes true or false, not ${quote(String(value), 40)}.${editing}`,
  );
}

async function readBack(
  scene: Scene,
  subject: Subject,
  wanted: string,
  holds: (element: ElementDetails) => boolean,
): Promise<Deed> {
  let element = subject.element!;
  const held = await poll(
    async () => holds((element = await inspectAgain(scene, subject))),
    READ_BACK_MS,
    scene.signal,
  ).catch((error: unknown) => ignoring('stale')(error) ?? 'gone');
  const summary = `set ${subject.label} to ${wanted}`;
  // Setting it may be just what removes it.
  if (held) return { summary, subject, outcome: held === 'gone' ? undefined : 'confirmed' };
  throw new DeskhandError(
    'not_actionable',
    `it was to be ${wanted}, but the app has left it as ${describeElement({ ...element, states: notableStates(element) })}.`,
  );
}

function already(subject: Subject, wanted: string): Deed {
  return { summary: `${subject.label} was already ${wanted}`, subject, outcome: 'confirmed' };
}

/** `adding` keeps what else is selected, in a list that allows several. */
async function setState(scene: Scene, subject: Subject, state: State, on: boolean, adding = false): Promise<Deed> {
  const { window, element } = subject as Subject & { element: ElementDetails };
  const wanted = on ? state : `not ${state}`;
  const holds = (now: ElementDetails): boolean => is(now, state) === on && !is(now, 'mixed');
  if (holds(element)) return already(subject, wanted);
  if (!on && ['radio', 'menuitemradio', 'tab'].includes(element.role)) {
    throw new DeskhandError('invalid', `${subject.label} is turned off by turning another of its group on.`);
  }
  if (state === 'selected') {
    await reveal(scene, subject);
    const modifiers = on && !adding ? [] : parseModifiers(['mod'], scene.eyes.platform.system);
    await scene.via('select', subject, {
      accessibility: !adding && element.abilities.includes('select') && ((tree) => tree.select(window, element.id, on)),
      input: async (hands, delivery) =>
        hands.click(await pointOn(scene, subject, delivery), { ...PLAIN_CLICK, modifiers }),
    });
  } else {
    await clickOn(scene, { ...subject, point: undefined });
    // From mixed, the first click may lead to either state.
    const passed =
      is(element, 'mixed') &&
      (await poll(
        () => inspectAgain(scene, subject).then((now) => !is(now, 'mixed') && now),
        READ_BACK_MS,
        scene.signal,
      ));
    if (passed && !holds(passed)) await clickOn(scene, subject);
  }
  return readBack(scene, subject, wanted, holds);
}

function isOptionOfPage({ element, ancestors, toolkit }: Subject): boolean {
  return element!.role === 'option' && BROWSERS.includes(toolkit) && !ancestors.some(({ role }) => role === 'combobox');
}

async function setNumber(scene: Scene, subject: Subject, value: Value): Promise<Deed> {
  const { window, element } = subject as Subject & { element: ElementDetails };
  const number = typeof value === 'string' && value.trim() ? Number(value) : value;
  if (typeof number !== 'number' || !Number.isFinite(number)) {
    throw new DeskhandError(
      'invalid',
      `${subject.label} takes a number with a decimal point, not ${quote(String(value), 40)}.`,
    );
  }
  const { range } = element;
  if (range && range.max > range.min && (number < range.min || number > range.max)) {
    throw new DeskhandError(
      'invalid',
      `${subject.label} takes a number from ${range.min} to ${range.max}, not ${number}.`,
    );
  }
  const holds = (now: ElementDetails): boolean => Math.abs(numberIn(now) - number) <= Math.abs(number) * 1e-6;
  if (holds(element)) return already(subject, String(number));
  const inPage = BROWSERS.includes(subject.toolkit) && element.role !== 'scrollbar';
  const set = await scene
    .via('number', subject, { accessibility: (tree) => tree.setNumber(window, element.id, number) })
    .catch(is(element, 'editable') || inPage ? ignoring('unsupported') : undefined);
  if (!set && is(element, 'editable')) {
    await write(scene, subject, { text: String(number), clear: true, focus: 'needed' });
    await pressKeys(scene, subject, 'Tab');
  } else if (inPage) {
    await stepTo(scene, subject, number);
  }
  return readBack(scene, subject, String(number), holds);
}

async function setText(scene: Scene, subject: Subject, value: Value): Promise<Deed> {
  const text = cleanText(String(value));
  const secret = is(subject.element!, 'protected');
  if (secret) scene.actor.secrets.remember(text);
  refuseLineBreaks(subject, text);
  const { outcome } = await write(scene, subject, { text, clear: true, secret, focus: 'unless inserted' });
  if (secret) scene.notes.push('a password field is never read back');
  return { summary: `set ${subject.label}`, subject, outcome };
}

async function optionsOf(scene: Scene, { window, element }: Subject): Promise<Element> {
  return (await scene.eyes.platform.tree.read(window, { reach: 'hidden', root: element!.id, signal: scene.signal }))
    .root;
}

async function chooseFromList(scene: Scene, subject: Subject, name: string): Promise<Deed> {
  const root = await optionsOf(scene, subject);
  const items = itemsIn(root, OPTION_ROLES);
  const item = itemNamed(items, name);
  if (!item) throw noSuchItem(name, subject.label, items);
  const option = await subjectIn(scene.before!, subject, root, item);
  return setState(
    scene,
    { ...option, ancestors: [...option.ancestors, ...subject.ancestors] },
    item.role === 'radio' ? 'checked' : 'selected',
    true,
  );
}

/** A page's field with suggestions may take its text for a search only, and drop it unless one of them is chosen. */
async function typeAndChoose(scene: Scene, subject: Subject, name: string): Promise<Deed> {
  if (!name || !suggests(subject)) return setText(scene, subject, name);
  let typed: Deed | undefined;
  const type = async (): Promise<void> => void (typed = await setText(scene, subject, name));
  const option = await openAndFind(scene, subject, type, name, SUGGESTION_ROLES).catch((error: unknown) => {
    if (!typed || !hasCode(error, 'not_found', 'ambiguous')) throw error;
  });
  if (!option) {
    scene.notes.push('the text was typed, and no suggestion was chosen: if the field needs one, click it');
    return typed!;
  }
  await clickOn(scene, option);
  // The choice may show in the field or beside it, so what changes is the evidence.
  return { summary: `chose ${quote(option.match!.name, 80)} in ${subject.label}`, subject };
}

function suggests({ element, ancestors, toolkit }: Subject): boolean {
  const inPage = BROWSERS.includes(toolkit) && ancestors.some(({ role }) => role === 'document');
  return inPage && (is(element!, 'collapsed') || is(element!, 'expanded'));
}

async function chooseFromDropDown(scene: Scene, subject: Subject, name: string): Promise<Deed> {
  const root = await optionsOf(scene, subject);
  const items = itemsIn(root, OPTION_ROLES);
  const item = itemNamed(items, name);
  if (!item && is(subject.element!, 'editable')) return typeAndChoose(scene, subject, name);
  if (!item && items.length > 1) throw noSuchItem(name, subject.label, items);
  const label = item ? labelOf(item) : name;
  const holds = (now: ElementDetails): boolean => fitting(label)(now.value ?? now.name) <= Fit.plain;
  if (holds(subject.element!)) return already(subject, quote(label, 80));
  if (items.length === 0 && subject.toolkit === 'gtk4' && subject.element!.value === undefined) {
    const seen = await chooseOptionBySight(scene, subject, name);
    return {
      summary: `set ${subject.label} to ${quote(name, 80)}, by ocr`,
      subject,
      outcome: seen ? 'confirmed' : 'unconfirmed',
    };
  }
  const wasClosed = await chooseOption(scene, subject, label, item);
  const deed = await readBack(scene, subject, quote(label, 80), holds);
  if (wasClosed) await closeAgain(scene, subject);
  return deed;
}

export async function setValue(scene: Scene, aim: Aim & { target: string }, value: Value): Promise<Deed> {
  const subject = await aimAt(scene, aim, { keyboard: true });
  const { element } = subject;
  if (!element)
    throw new DeskhandError(
      'unsupported',
      `${subject.label} is not in the tree, so it has no value. Use click and type_text.`,
    );
  const { role } = element;
  if (isCell(subject)) return writeCell(scene, subject, cleanText(String(value)));
  if (holdsDate(subject)) {
    await writeDate(scene, subject, String(value));
    return { summary: `set ${subject.label}`, subject, outcome: 'confirmed' };
  }
  if (CHECKABLE_ROLES.has(role)) return setState(scene, subject, 'checked', toBoolean(value, subject));
  if (role === 'combobox') return chooseFromDropDown(scene, subject, String(value));
  if (role === 'spinbutton' && value === '' && is(element, 'editable')) return setText(scene, subject, value);
  if (role === 'slider' || role === 'spinbutton' || role === 'scrollbar') return setNumber(scene, subject, value);
  if (is(element, 'editable') || role === 'textbox') return setText(scene, subject, value);
  if (SELECTABLE_ROLES.has(role))
    return setState(scene, subject, 'selected', toBoolean(value, subject), isOptionOfPage(subject));
  if (CHOICE_ROLES.has(role)) return chooseFromList(scene, subject, String(value));
  throw new DeskhandError('not_actionable', `${subject.label} has no value to set. Use click.`);
}
