// Actions, text and selection. Each function resolves once the app has accepted the call.
import type { Ability, ElementDetails } from '../../../model/element.ts';
import { DeskhandError } from '../../../model/errors.ts';
import type { Point } from '../../../model/geometry.ts';
import { quote } from '../../../model/quote.ts';
import { DbusError, orElse, unlessRefused } from '../dbus.ts';
import type { Accessible } from './accessible.ts';
import { rowIndexOf } from './table.ts';
import { isGtk3, isWeb, type Node } from './node.ts';
import { isToggleCell } from './roles.ts';
import { isSheet } from './sheet.ts';
import { has } from './protocol.ts';

/** The native names for each common action, the most fitting first. */
const NATIVE_NAMES: Record<string, string[]> = {
  press: ['click', 'press', 'toggle', 'check', 'uncheck', 'jump', 'switch', 'select', 'open', 'activate', 'dodefault'],
  showMenu: ['showmenu', 'showcontextmenu', 'menu', 'menu.popup'],
  expand: ['expand'],
  collapse: ['collapse'],
  increment: ['increment', 'increase'],
  decrement: ['decrement', 'decrease'],
};

/** Offered whether or not they can do anything, or covered by an ability. */
const POINTLESS = new Set(['expand or contract', 'SetFocus']);

/** Our name for each of an element's actions, with its index. */
export function nameActions(native: string[], node: Pick<Node, 'role' | 'states'>): Map<string, number> {
  const names = native.map((name) => name.toLowerCase());
  const actions = new Map<string, number>();
  const taken = new Set<number>();
  const give = (ours: string, candidates: string[]): void => {
    const index = candidates.map((name) => names.indexOf(name)).find((found) => found >= 0 && !taken.has(found));
    if (index === undefined || actions.has(ours)) return;
    actions.set(ours, index);
    taken.add(index);
  };
  // To activate a field is to press Enter in it, not to click it.
  if (['text', 'entry', 'password text', 'spin button'].includes(node.role)) give('confirm', ['activate']);
  give(
    has(node.states, 'expanded') ? 'collapse' : 'expand',
    has(node.states, 'expandable') ? ['expand or contract'] : [],
  );
  for (const [ours, candidates] of Object.entries(NATIVE_NAMES)) give(ours, candidates);
  for (const [index, name] of native.entries())
    if (name && !taken.has(index) && !POINTLESS.has(name) && !actions.has(name)) actions.set(name, index);
  return actions;
}

/** In Qt and Firefox, the option of a combobox accepts a press or selection, but the app never learns of a choice. */
function isDeafOption({ at, parent }: Node): boolean {
  return (
    (at.app.toolkit === 'qt' || at.app.toolkit === 'gecko') &&
    parent?.parent?.role === 'combo box' &&
    ['list', 'menu'].includes(parent.role)
  );
}

/** The list of all actions has translated names, so each is asked for. */
async function actionsOf(node: Node): Promise<Map<string, number>> {
  if (isDeafOption(node)) return new Map();
  // Its toggle opens the row instead, and its other actions have their descriptions for names.
  if (await isToggleCell(node)) return nameActions(['', 'expand or contract'], node);
  const count = await node.at.property<number>('Action', 'NActions').catch(orElse(0));
  const names = Array.from({ length: count }, (_, index) => node.at.ask<string>('Action', 'GetName', 'i', index));
  return nameActions(await Promise.all(names), node);
}

/** Firefox accepts text and drops it. */
function takesText({ at, states }: Node, interfaces: Set<string>): boolean {
  const writable = has(states, 'editable') && !has(states, 'readOnly');
  return writable && interfaces.has('EditableText') && at.app.toolkit !== 'gecko';
}

export async function capabilitiesOf(node: Node): Promise<Pick<ElementDetails, 'actions' | 'abilities' | 'range'>> {
  const { at, states } = node;
  const [interfaces, container] = await Promise.all([at.interfaces(), containerOf(node)]);
  const abilities: Ability[] = [];
  if (takesText(node, interfaces)) abilities.push('setText', 'insertText');
  if (interfaces.has('Value') && node.role !== 'progress bar' && node.role !== 'level bar') abilities.push('setNumber');
  if (container) abilities.push('select');
  if (has(states, 'focusable') && at.app.toolkit !== 'gtk4') abilities.push('focus');
  const actions = interfaces.has('Action') ? [...(await actionsOf(node)).keys()] : [];
  if (!interfaces.has('Value') || node.role === 'table cell') return { actions, abilities };
  const [min, max] = await Promise.all(
    ['MinimumValue', 'MaximumValue'].map((name) => at.property<number>('Value', name).catch(orElse(0))),
  );
  return max! > min! ? { actions, abilities, range: { min: min!, max: max! } } : { actions, abilities };
}

function refusal(what: string): DeskhandError {
  return new DeskhandError(
    'unsupported',
    `the element does not ${what} through accessibility. Use the keyboard or pointer.`,
  );
}

async function accepted(reply: Promise<boolean>, what: string): Promise<void> {
  if (!(await reply.catch(unlessRefused))) throw refusal(what);
}

export async function perform(node: Node, action: string): Promise<void> {
  const actions = await actionsOf(node);
  const index = actions.get(action);
  if (index === undefined) {
    const offered = [...actions.keys()].map((name) => quote(name)).join(', ') || 'none';
    throw new DeskhandError('unsupported', `the element has no action ${quote(action)}. It has: ${offered}.`);
  }
  const reply = node.at.app.callDetached(node.at.message('Action', 'DoAction', 'i', index));
  // An app that ends on the action never answers it.
  await accepted(
    reply.catch((error: unknown) => (error instanceof DbusError && error.lost) || Promise.reject(error)),
    `take ${quote(action)}`,
  );
}

async function requireEditable(node: Node, text: string): Promise<void> {
  // The bus drops a connection that sends either.
  if (/\0|\p{Surrogate}/u.test(text))
    throw new DeskhandError('invalid', 'the text holds a NUL or half a character. Remove it.');
  if (!takesText(node, await node.at.interfaces())) throw refusal('take text');
}

async function moveCaret(at: Accessible, offset: number): Promise<void> {
  if ((await at.property('Text', 'CaretOffset')) === offset) return;
  await at.ask('Text', 'SetCaretOffset', 'i', offset).catch(orElse(false));
}

export async function setText(node: Node, text: string): Promise<void> {
  await requireEditable(node, text);
  // To insert nothing makes a GTK 3 entry complete it.
  if (!text && isGtk3(node.at.app)) {
    const end = await node.at.property<number>('Text', 'CharacterCount');
    return accepted(node.at.ask('EditableText', 'DeleteText', 'ii', 0, end), 'take text');
  }
  await accepted(node.at.ask('EditableText', 'SetTextContents', 's', text), 'take text');
  await moveCaret(node.at, await node.at.property('Text', 'CharacterCount'));
}

export async function insertText(node: Node, text: string): Promise<void> {
  await requireEditable(node, text);
  const { at } = node;
  const [caret, selections] = await Promise.all([
    at.property<number>('Text', 'CaretOffset'),
    at.ask<number>('Text', 'GetNSelections'),
  ]);
  const ends =
    selections > 0 ? await at.app.call<[number, number]>(at.message('Text', 'GetSelection', 'i', 0)) : [caret, caret];
  const end = Math.max(...ends);
  const start = caret < 0 && selections <= 0 ? await at.property<number>('Text', 'CharacterCount') : Math.min(...ends);
  if (end > start) await accepted(at.ask('EditableText', 'DeleteText', 'ii', start, end), 'take text');
  const count = (): Promise<number> => at.property('Text', 'CharacterCount');
  const before = await count();
  // Qt cuts or pads the text to this length in UTF-16 units; the others take bytes.
  const length = at.app.toolkit === 'qt' ? text.length : Buffer.byteLength(text);
  await accepted(at.ask('EditableText', 'InsertText', 'isi', start, text, length), 'take text');
  await moveCaret(at, start + (await count()) - before);
}

export async function setNumber({ at }: Node, value: number): Promise<void> {
  if (!(await at.interfaces()).has('Value')) throw refusal('take a number');
  await accepted(
    at.setNumber(value).then(() => true),
    'take a number',
  );
}

interface Container {
  at: Accessible;
  by: 'row' | 'child';
}

async function containerOf(node: Node): Promise<Container | undefined> {
  const { parent } = node;
  if (!parent || isDeafOption(node)) return undefined;
  // A GTK combobox selects for its list.
  const owner =
    parent.role === 'menu' && parent.parent?.role === 'combo box' && isGtk3(node.at.app) ? parent.parent : parent;
  const interfaces = await owner.at.interfaces();
  if (interfaces.has('Table') && !isWeb(node.at.app) && !isSheet(parent) && node.role !== 'table column header')
    return { at: owner.at, by: 'row' };
  return interfaces.has('Selection') && owner.role !== 'menu bar' ? { at: owner.at, by: 'child' } : undefined;
}

export async function select(node: Node, selected: boolean): Promise<void> {
  const container = await containerOf(node);
  if (!container) throw refusal('take selection');
  const { at, by } = container;
  const index = by === 'row' ? await rowIndexOf(node) : await node.at.index();
  if (by === 'row') {
    const rows = await at.ask<number[]>('Table', 'GetSelectedRows');
    const remove = (row: number): Promise<boolean> => at.ask('Table', 'RemoveRowSelection', 'i', row);
    if (!selected) return rows.includes(index) ? accepted(remove(index), 'take selection') : undefined;
    if (!rows.includes(index)) await accepted(at.ask('Table', 'AddRowSelection', 'i', index), 'take selection');
    await Promise.all(rows.filter((row) => row !== index).map(remove));
    return;
  }
  if (selected && has(node.parent!.states, 'multiselectable')) await at.ask('Selection', 'ClearSelection');
  await accepted(at.ask('Selection', selected ? 'SelectChild' : 'DeselectChild', 'i', index), 'take selection');
}

export async function focus({ at, role, states }: Node): Promise<void> {
  await accepted(at.ask('Component', 'GrabFocus'), 'take focus');
  // A GTK 3 entry selects its text as it takes the focus, so that typing would replace it.
  if (isGtk3(at.app) && has(states, 'editable') && !has(states, 'multiline') && role !== 'table cell')
    await at.ask('Text', 'SetCaretOffset', 'i', -1).catch(orElse(false));
}

const ANYWHERE = 6;

export function scrollIntoView({ at }: Node): Promise<void> {
  at.app.scrolledAt = performance.now();
  return accepted(at.ask('Component', 'ScrollTo', 'u', ANYWHERE), 'scroll into view');
}

const ON_SCREEN = 0;

export function scrollToPoint({ at }: Node, { x, y }: Point): Promise<void> {
  at.app.scrolledAt = performance.now();
  return accepted(at.ask('Component', 'ScrollToPoint', 'uii', ON_SCREEN, Math.round(x), Math.round(y)), 'scroll');
}
