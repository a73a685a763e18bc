// A page's date or time field. It takes no text as a whole, only part by part, in the order of the browser's language.
import { flatten, is, type Element } from '../model/element.ts';
import { DeskhandError } from '../model/errors.ts';
import { quote } from '../model/quote.ts';
import { TEXT_FIELD_ROLES } from '../model/roles.ts';
import { poll } from '../model/time.ts';
import { subjectIn } from './choosing.ts';
import { focusOn, pressKeys, typeKeys } from './keyboard.ts';
import { BROWSERS } from './routes.ts';
import type { Scene } from './scene.ts';
import { inspectAgain, type Subject } from './subject.ts';

const READ_BACK_MS = 1500;
/** In the order of ISO 8601. */
const DATE_PARTS = [
  /^(year|jahr|année|año|anno|ano|jaar|год|年)/i,
  /^(month|monat|mois|mes|mês|maand|месяц|月)/i,
  /^(day|tag|jour|día|giorno|dia|dag|день|日)/i,
];

function isDateField(element: Pick<Element, 'role' | 'states'>): boolean {
  return element.role === 'textbox' && !is(element, 'editable') && !is(element, 'readonly');
}

/** A date field, or a part of one. */
export function holdsDate({ toolkit, element, ancestors }: Subject): boolean {
  return (
    BROWSERS.includes(toolkit) && TEXT_FIELD_ROLES.has(element!.role) && [element!, ...ancestors].some(isDateField)
  );
}

function isInCalendar([year = 0, month = 0, day = 1]: number[]): boolean {
  const date = new Date(Date.UTC(year, month - 1, day));
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
}

/** Only a year has more than two digits, and 27 would be the year 27. */
function suits(entry: string, partName: string): boolean {
  const [isYear, ...isOther] = DATE_PARTS.map((pattern) => pattern.test(partName));
  if (isYear) return /^\d{4}$/.test(entry);
  return !isOther.includes(true) || /^\d\d?$/.test(entry);
}

/** What to type into each part, for a value in ISO 8601 or as the field shows it. Undefined if it does not fit. */
export function entriesFor(value: string, partNames: string[]): string[] | undefined {
  const [, isoDate, rest = ''] = /^(?:(\d{4}-\d\d?(?:-\d\d?)?)(?:T|\s+|$))?(.*)$/is.exec(value.trim())!;
  const isoParts = isoDate?.split('-') ?? [];
  if (isoDate && !isInCalendar(isoParts.map(Number))) return undefined;
  const date = partNames
    .slice(0, isoParts.length)
    .map((name) => isoParts[DATE_PARTS.findIndex((pattern) => pattern.test(name))]);
  const others: string[] = rest.match(/\d+|\p{L}+/gu) ?? [];
  const lacksHalfOfDay = /:\d+$/.test(rest) && date.length + others.length === partNames.length - 1;
  if (lacksHalfOfDay && /^AM\/PM/i.test(partNames.at(-1)!)) {
    const at = others.length - rest.split(':').length;
    const hour = Number(others[at]);
    if (hour > 23) return undefined;
    others.splice(at, 1, String(hour % 12 || 12));
    others.push(hour < 12 ? 'AM' : 'PM');
  }
  const entries = [...date, ...others].filter((entry) => entry !== undefined);
  const fits =
    entries.length === partNames.length &&
    entries.length === isoParts.length + others.length &&
    partNames.every((name, index) => suits(entries[index]!, name));
  return fits ? entries.map((entry) => (/^\d$/.test(entry) ? `0${entry}` : entry)) : undefined;
}

function shows(value: string, entry: string): boolean {
  if (entry === '') return !/\d|^[AP]M$/.test(value);
  return /\d/.test(entry) ? Number(value) === Number(entry) : value.toLowerCase() === entry.toLowerCase();
}

async function partsOf(scene: Scene, field: Subject): Promise<Subject[]> {
  if (!isDateField(field.element!)) return [field];
  const { root } = await scene.eyes.platform.tree.read(field.window, { reach: 'document', root: field.element!.id });
  const parts = flatten(root).filter((element) => element !== root && TEXT_FIELD_ROLES.has(element.role));
  const subjects = await Promise.all(parts.map((part) => subjectIn(scene.before!, field, root, part)));
  return subjects.map((part) => ({ ...part, ancestors: [...part.ancestors, ...field.ancestors] }));
}

/** An empty value clears it. */
export async function writeDate(scene: Scene, field: Subject, value: string): Promise<void> {
  const parts = await partsOf(scene, field);
  const names = parts.map(({ element }) => element!.name);
  const entries = value.trim() === '' ? names.map(() => '') : entriesFor(value, names);
  if (!entries) {
    const order = names.map((name) => quote(name, 40)).join(', ');
    throw new DeskhandError(
      'invalid',
      `${quote(value, 40)} does not fit ${field.label}. Give, in this order: ${order}.`,
    );
  }
  const holds = async (index: number): Promise<boolean> =>
    shows((await inspectAgain(scene, parts[index]!)).value ?? '', entries[index]!);
  for (const [index, part] of parts.entries()) {
    const entry = entries[index]!;
    if (await holds(index)) continue;
    const { clicked } = await focusOn(scene, part);
    // A part that has kept the focus would add the digits to those typed before.
    if (!clicked || !entry) await pressKeys(scene, part, 'Backspace');
    // The first letter chooses the half of the day.
    if (entry) await typeKeys(scene, part, /\d/.test(entry) ? entry : entry[0]!);
  }
  const allHold = async (): Promise<boolean> => !(await Promise.all([...parts.keys()].map(holds))).includes(false);
  if (await poll(allHold, READ_BACK_MS, scene.signal)) return;
  const now = quote((await inspectAgain(scene, field)).value ?? '', 60);
  throw new DeskhandError('not_actionable', `it was to be ${quote(value, 40)}, but ${field.label} now holds ${now}.`);
}
