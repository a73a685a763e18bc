// What a person would call an element: its own name, else its label, content, placeholder or tooltip.
import { VALUE_LIMIT } from '../../../model/element.ts';
import { CONTROL_ROLES, type Role, STATIC_TEXT_ROLES, TEXT_FIELD_ROLES } from '../../../model/roles.ts';
import { orElse } from '../dbus.ts';
import type { Accessible } from './accessible.ts';
import { type Content, ownText } from './content.ts';
import { type Facts, isWeb, type Node, NOWHERE } from './node.ts';
import { EMBEDDED_OBJECT, has } from './protocol.ts';
import type { Source } from './source.ts';

const NAMED_BY_LABEL = new Set<Role>([...CONTROL_ROLES, 'progressbar', 'meter', 'table', 'tree', 'list', 'listbox']);
const NAMED_BY_CONTENT = new Set<Role>([
  'button',
  'checkbox',
  'radio',
  'menuitem',
  'listitem',
  'option',
  'row',
  'cell',
]);
/** Firefox begins the name of a list's item with its bullet. */
export const BULLET = /^[•◦▪■] (?=\S)/;
const CONTENT_LEVELS = 4;
const FEW_CHILDREN = 12;

/** GTK 4 calls a widget that has no name by its class, and says a label twice if it is also a relation. */
export function ownName({ name, at, role, extents }: Facts & Pick<Node, 'extents'>): string {
  if (at.app.toolkit !== 'gtk4' || role === 'label' || role === 'frame') return name;
  if (role === 'filler' || role === 'page tab list' || extents === NOWHERE || /^(?:Gtk|Adw)[A-Z]\w+$/.test(name))
    return '';
  const half = name.slice(0, (name.length - 1) / 2);
  return name === `${half} ${half}` ? half : name;
}

/** The first text that shows inside a native element. */
export async function innerText(facts: Facts, source: Source, levels = CONTENT_LEVELS): Promise<string> {
  if (levels === 0 || (facts.childCount ?? Infinity) > FEW_CHILDREN) return '';
  for (const at of await source.children(facts)) {
    const child = await source.facts(at);
    if (!has(child.states, 'visible') || child.role === 'menu') continue;
    const text =
      child.role === 'label' || child.role === 'table cell' ? child.name : await innerText(child, source, levels - 1);
    if (text.trim()) return text;
  }
  return '';
}

async function labelOf({ at }: Node, source: Source): Promise<string> {
  const names = (await at.labels()).map((label) => source.facts(label).then(ownName, orElse('')));
  return [...new Set(await Promise.all(names))].join(' ').trim();
}

async function hintOf({ at, description }: Node, role: Role): Promise<string> {
  const attributes = TEXT_FIELD_ROLES.has(role) ? await at.attributes() : {};
  const placeholder = attributes['placeholder-text'] ?? attributes.placeholder;
  return placeholder || (description ?? at.property<string>('Accessible', 'Description').catch(orElse('')));
}

async function nativeName(node: Node, role: Role, source: Source): Promise<string> {
  const { at, parent } = node;
  const own = ownName(node);
  const content = (): Promise<string> => innerText(node, source).catch(orElse(''));
  if (at.app.toolkit === 'gtk4') {
    // Tabs and menu items keep the underscore of their mnemonic, or are all called "Tab".
    if (role === 'tab' || (role === 'menuitem' && own.includes('_'))) return (await content()) || own;
    // The button that works in a menu button or drop-down is inside the one that has the name.
    if (role === 'button' && parent?.role === 'push button') return (await nativeName(parent, role, source)) || own;
  }
  // LibreOffice puts each button of its sidebar in a toolbar that has the name.
  if (role === 'button' && !own && parent?.role === 'tool bar' && parent.childCount === 1) return parent.name;
  // These go by their current choice.
  if (role === 'tablist' && at.app.toolkit === 'qt') return '';
  if (role === 'combobox' && at.app.toolkit !== 'gtk4') return (await labelOf(node, source)) || own;
  return (
    own.trim() ||
    (NAMED_BY_LABEL.has(role) && (await labelOf(node, source))) ||
    (NAMED_BY_CONTENT.has(role) && node.role !== 'menu' ? content() : '')
  );
}

export async function firstCellName(row: Accessible): Promise<string> {
  return (await (await row.child(0))?.name())?.trim() ?? '';
}

export async function nameOf(node: Node, role: Role, source: Source): Promise<Content> {
  const name = isWeb(node.at.app) ? node.name : await nativeName(node, role, source);
  if (name.trim())
    return { text: node.at.app.toolkit === 'gecko' && role !== 'text' ? name.replace(BULLET, '') : name };
  if (role === 'row' && node.at.app.toolkit === 'gecko')
    return { text: await firstCellName(node.at).catch(orElse('')) };
  if (NAMED_BY_LABEL.has(role) || role === 'img') return { text: await hintOf(node, role) };
  const mayHoldText = STATIC_TEXT_ROLES.has(role) || role === 'heading' || role === 'cell';
  const content = mayHoldText ? await ownText(node.at, VALUE_LIMIT) : undefined;
  // Text with elements among it is given by its children.
  return content && !content.text.includes(EMBEDDED_OBJECT) ? content : { text: '' };
}
