// Browsers: their own controls and their pages.
import { type Element, VALUE_LIMIT } from '../../../model/element.ts';
import { CONTROL_ROLES, type Role, STATIC_TEXT_ROLES, TEXT_FIELD_ROLES } from '../../../model/roles.ts';
import { orElse } from '../dbus.ts';
import type { Accessible } from './accessible.ts';
import { cut, ownText } from './content.ts';
import { BULLET } from './names.ts';
import { ancestor, extentsOf, isWeb, type Node } from './node.ts';
import { addStrays, childrenAroundView, showingChildren, WIDE } from './page-view.ts';
import { searchPage, TOO_WIDE } from './page-search.ts';
import { EMBEDDED_OBJECT, has } from './protocol.ts';
import { isDateField } from './roles.ts';
import type { Walk } from './walk.ts';

const MOST_TEXT = 100_000;
const NAMED_BY_TEXT = new Set<Role>([...CONTROL_ROLES, ...STATIC_TEXT_ROLES, 'heading', 'cell', 'img', 'separator']);

export function isPage({ role }: Node): boolean {
  return role === 'document web';
}

/** Outside Chromium, text with no element of its own may stand in any container. */
export function mayHoldLooseText({ at }: Node, { role, value }: Element): boolean {
  return isWeb(at.app) && at.app.toolkit !== 'chromium' && value === undefined && !NAMED_BY_TEXT.has(role);
}

export async function readPageChildren(walk: Walk, node: Node, element: Element): Promise<void> {
  // What is inside a field repeats its value, but an editable region may hold links and the like.
  const hasParts = has(node.states, 'multiline') || isDateField(node, element.role);
  if (TEXT_FIELD_ROLES.has(element.role) && !hasParts) return;
  const inPage = isPage(node) || ancestor(node, isPage) !== undefined;
  const outermost = inPage && (node.at.id === walk.options.root || !ancestor(node, isPage));
  const { reach, sieve } = walk.options;
  if (outermost && sieve && reach === 'document' && !walk.leads.has(node.at.id)) await searchPage(walk, node, sieve);

  const children = await childrenWanted(walk, node);
  // A browser's own hidden controls are not off screen.
  if (inPage && !walk.leads.has(node.at.id) && element.role !== 'combobox' && children.length < node.childCount!) {
    walk.leaveUnread(element, node.childCount! - children.length);
    walk.scrolled.push(node);
  }
  const read = await walk.visit(children, node, element);
  const hasRuns = node.at.app.toolkit !== 'chromium' && inPage && !TEXT_FIELD_ROLES.has(element.role);
  element.children = hasRuns
    ? await amongText(walk, node, element, children, read)
    : read.filter((child) => child !== undefined);
  if (TEXT_FIELD_ROLES.has(element.role)) element.children = element.children.filter(holdsMoreThanText);
  else if (element.children.every(({ role }) => role === 'text') && repeatsName(element)) element.children = [];
  if (outermost && reach === 'screen') await addStrays(walk, node, element);
}

function holdsMoreThanText({ role, children }: Element): boolean {
  return !['text', 'generic', 'paragraph'].includes(role) || children.some(holdsMoreThanText);
}

function repeatsName({ name, fullLength, children }: Element): boolean {
  const squeeze = (text: string): string => text.replace(/\s+/g, '');
  const text = squeeze(children.map((child) => child.name).join(''));
  return fullLength ? text.startsWith(squeeze(name)) : squeeze(name).includes(text);
}

async function childrenWanted(walk: Walk, node: Node): Promise<Accessible[]> {
  const count = node.childCount ?? 0;
  const leads = walk.leads.get(node.at.id);
  if (leads || count === 0) return leads ?? [];
  if (walk.options.reach === 'screen') return showingChildren(walk, node);
  if (count <= TOO_WIDE) return node.at.children();
  walk.findings.cutAt = `${WIDE * 2} of one element's ${count} children`;
  return childrenAroundView(node);
}

async function runOfText(walk: Walk, node: Node, index: number, text: string, start: number): Promise<Element[]> {
  if (text.trim() === '') return [];
  const { text: name, fullLength } = cut({ text: text.trim() });
  const states = node.presence === 'shown' ? [] : [node.presence];
  const run: Element = { id: `${node.at.id}#text${index}`, role: 'text', name, states, children: [] };
  if (fullLength) run.fullLength = fullLength;
  if (!walk.options.bounds) return [run];
  const first = start + text.length - text.trimStart().length;
  // Firefox stretches the last character to the block that follows it.
  const extents = await node.at
    .textExtents(first, Math.max(first + 1, start + text.trimEnd().length - 1))
    .catch(orElse(undefined));
  // It also measures text in screen pixels, unlike elements.
  const inPixels = extents !== undefined && node.at.app.toolkit === 'gecko';
  return [walk.withBounds(run, extents ?? (await extentsOf(node)), { ...node, inPixels })];
}

/** Firefox and WebKit have no elements for text: it is their parent's, with a mark for each child. */
async function amongText(
  walk: Walk,
  node: Node,
  element: Element,
  children: Accessible[],
  read: (Element | undefined)[],
): Promise<Element[]> {
  const present = read.filter((child) => child !== undefined);
  const own = (await ownText(node.at, node.childCount! + (element.name ? VALUE_LIMIT : MOST_TEXT)))?.text ?? '';
  const runs = own.replace(BULLET, '  ').split(EMBEDDED_OBJECT);
  const plain = runs.join('').replace(/\s+/g, ' ').trim();
  if (plain === '') return present;
  // Firefox runs an item's text and its buttons together into its name. Without that, it goes by its text.
  if (element.role === 'listitem' && element.name.includes(plain) && present.some(({ role }) => role === 'button'))
    element.name = '';
  if (element.name.includes(plain)) return present;

  const whole = children.length === node.childCount;
  const indexes = await Promise.all(children.map((child, index) => (whole ? index : child.index().catch(orElse(-1)))));
  const byIndex = new Map(indexes.map((index, position) => [index, read[position]]));
  // Of a long element, only the text between the children that show is likely to show.
  const all = whole || runs.length <= WIDE / 20 || walk.options.reach !== 'screen';
  let start = 0;
  const parts = runs.map(async (text, index) => {
    const from = start;
    start += text.length + 1;
    const before =
      all || byIndex.has(index) || byIndex.has(index - 1) ? await runOfText(walk, node, index, text, from) : [];
    const child = byIndex.get(index);
    return child ? [...before, child] : before;
  });
  const beyond = [...byIndex].flatMap(([index, child]) =>
    child && (index < 0 || index >= runs.length) ? [child] : [],
  );
  return [...(await Promise.all(parts)).flat(), ...beyond];
}
