// An element as the app gives it, and where it stands: on screen, scrolled away or hidden.
import { intersection, isEmpty, type Point, type Rect } from '../../../model/geometry.ts';
import { orElse } from '../dbus.ts';
import type { Accessible, Summary } from './accessible.ts';
import type { Application } from './application.ts';
import { has, type NativeRole, type StateSet } from './protocol.ts';

export type Presence = 'shown' | 'offscreen' | 'hidden';

export interface Facts extends Summary {
  at: Accessible;
  role: NativeRole;
  states: StateSet;
}

export interface Node extends Facts {
  parent?: Node;
  depth: number;
  presence: Presence;
  /** Asked for at once only where the states do not tell what shows. */
  extents?: Rect;
  /** The area in which its children can show. */
  clip?: Rect;
  /** It is a scrolling area, or inside one. */
  scrolls: boolean;
  /** What must be added to its extents to make them right. */
  shift?: Point;
  /** Chromium measures its pages in screen pixels, and its own controls in units that grow with the scale. */
  inPixels?: boolean;
  /** The GTK 4 popovers that it is inside, the innermost last. */
  popovers: Node[];
}

/** The extents of an element that has none, as opposed to empty ones. */
export const NOWHERE: Rect = { x: 0, y: 0, width: 0, height: 0 };
export const MOST_DEPTH = 256;
const TOP_LEVEL_ROLES: NativeRole[] = ['frame', 'dialog', 'alert', 'file chooser', 'window', 'menu', 'popup menu'];

/** GTK 3 puts what is not drawn at the smallest integer. */
export function isFarAway({ x, y }: Point): boolean {
  return Math.min(x, y) < -(2 ** 30);
}

export function isWeb({ toolkit }: Application): boolean {
  return toolkit === 'chromium' || toolkit === 'gecko' || toolkit === 'web';
}

/** In these only the extents tell what shows. */
export function needsGeometry({ toolkit }: Application): boolean {
  return toolkit === 'gtk4' || toolkit === 'qt';
}

/** LibreOffice's menus and dialogs are GTK 3's. */
export function isGtk3({ toolkit }: Application): boolean {
  return toolkit === 'gtk3' || toolkit === 'libreoffice';
}

export function isCollection({ role, states }: Facts): boolean {
  return ['table', 'tree table', 'tree', 'list'].includes(role) || has(states, 'managesDescendants');
}

export function isMenu({ role }: Facts): boolean {
  return role === 'menu' || role === 'popup menu';
}

/** The nearest ancestor that passes the test. */
export function ancestor(node: Node, test: (ancestor: Node) => boolean): Node | undefined {
  let step = node.parent;
  while (step && !test(step)) step = step.parent;
  return step;
}

export async function factsOf(at: Accessible): Promise<Facts> {
  const [role, states, summary] = await Promise.all([at.role(), at.states(), at.summary()]);
  return { at, role, states, ...summary };
}

export async function extentsOf(node: Pick<Node, 'at' | 'extents'>): Promise<Rect> {
  return (node.extents ??= await node.at.extents().catch(orElse(NOWHERE)));
}

/** In ATK a submenu's items are inside the item that opens it, and a page is inside its tab. */
export function isShut({ at, role, states, parent }: Node): boolean {
  const opens = role === 'page tab' || (role === 'menu' && (parent?.role === 'menu bar' || parent?.role === 'menu'));
  return opens && isGtk3(at.app) && !has(states, 'selected') && !has(states, 'expanded');
}

function isPaneHolder(parent: Node): boolean {
  return (
    parent.role === 'document spreadsheet' ||
    (parent.role === 'scroll pane' && parent.parent?.parent?.role === 'root pane')
  );
}

/** What the states alone tell, which for most elements that do not show spares every other call. */
export function presenceByStates(at: Accessible, states: StateSet, parent?: Node): Presence {
  if (!parent) return 'shown';
  if (parent.presence === 'hidden' || has(states, 'defunct') || isShut(parent)) return 'hidden';
  const [visible, showing] = [has(states, 'visible'), has(states, 'showing')];
  if (at.app.toolkit === 'gtk4') return visible ? parent.presence : 'hidden';
  // A fixed banner shows although its parent is scrolled away.
  if (isWeb(at.app)) return showing ? 'shown' : visible ? 'offscreen' : 'hidden';
  // Of a sheet with frozen rows or columns, not every pane says that it shows.
  if (visible && at.app.toolkit === 'libreoffice' && isPaneHolder(parent)) return parent.presence;
  // The holder of Calc's input line has no states at all.
  if (
    showing ||
    (at.app.toolkit === 'libreoffice' && parent.role === 'filler' && !visible && !has(states, 'sensitive'))
  )
    return parent.presence;
  if (parent.role === 'combo box') return 'hidden';
  // Once scrolled, GTK 3's viewport says that it has itself gone out of view.
  if (at.app.toolkit === 'gtk3' && visible && parent.role === 'scroll pane') return parent.presence;
  return isCollection(parent) || (visible && parent.scrolls && !isMenu(parent)) ? 'offscreen' : 'hidden';
}

/** GTK 4 and Qt say that all inside a scrolling area shows. */
async function placeByGeometry(node: Node): Promise<void> {
  const { at, role, parent } = node;
  const extents = await extentsOf(node);
  if (extents === NOWHERE) return;
  if (isEmpty(extents)) {
    // GTK 4 gives no room to the rows that it keeps ready above and below the view.
    const spare = at.app.toolkit === 'gtk4' && parent?.scrolls && isCollection(parent);
    if (parent && node.presence === 'shown') node.presence = spare ? 'offscreen' : 'hidden';
    return;
  }
  const isPopover = at.app.toolkit === 'gtk4' && (role === 'menu' || /^Gtk\w*Popover(?:Menu)?$/.test(node.name));
  if (isPopover) node.popovers = [...node.popovers, node];
  const popsUp = isPopover || isMenu(node) || (parent?.role === 'combo box' && at.app.toolkit === 'qt');
  if (popsUp || !parent) node.clip = undefined;
  const showing = node.clip ? intersection(extents, node.clip) : extents;
  if (!showing) node.presence = 'offscreen';
  // Qt gives a scrolling area no role of its own, but its plain widgets all clip their children.
  if (role === 'scroll pane' || (at.app.toolkit === 'qt' && role === 'filler')) node.clip = showing ?? NOWHERE;
}

async function placeInGtk3(node: Node): Promise<void> {
  const { at, role, parent } = node;
  if (role === 'scroll bar' && !has(node.states, 'showing')) node.presence = 'hidden';
  // Every cell of a tree view says that it shows.
  if (role === 'table cell' && node.presence === 'shown' && parent && has(parent.states, 'managesDescendants')) {
    if (isFarAway(await extentsOf(node))) node.presence = 'offscreen';
  }
  if (at.app.toolkit !== 'libreoffice' || !parent) return;
  // LibreOffice keeps an undrawn twin of the menu bar, and places its own widgets as if GTK's took no room.
  if (role === 'menu bar' && parent.role === 'root pane' && isEmpty(await extentsOf(node))) node.presence = 'hidden';
  if (role === 'root pane' && !parent.shift) node.shift = await shiftOf(node, parent).catch(orElse(undefined));
  // GTK's widgets among them are placed rightly, so the outermost lies off its holder by just that shift.
  if (node.shift && role === 'panel' && parent.role === 'panel' && parent.parent?.role === 'filler') {
    const [own, holder] = await Promise.all([extentsOf(node), extentsOf(parent)]);
    if (own.x - holder.x === node.shift.x && own.y - holder.y === node.shift.y) node.shift = { x: 0, y: 0 };
  }
}

/** Asked for its parent, a pane names its window or an unlisted twin of that, not the GTK widget that holds it. */
async function holderOf(pane: Accessible): Promise<Accessible | undefined> {
  const holders = (await pane.app.root.children()).map(async (window) => {
    const holder = (await (await window.child(0))?.children())?.at(-1);
    return (await holder?.child(0))?.id === pane.id ? holder : undefined;
  });
  return (await Promise.all(holders.map((holder) => holder.catch(orElse(undefined))))).find(Boolean);
}

async function shiftOf(pane: Node, parent: Node): Promise<Point | undefined> {
  const holder = parent.parent ? parent.at : await holderOf(pane.at);
  const [inner, outer] = await Promise.all([extentsOf(pane), holder?.extents()]);
  return inner.height === outer?.height ? { x: outer.x - inner.x, y: outer.y - inner.y } : undefined;
}

export async function place(facts: Facts, parent?: Node): Promise<Node> {
  const { at, role, states, name, description, childCount } = facts;
  const node: Node = {
    at,
    role,
    states,
    name,
    description,
    childCount,
    parent,
    depth: parent ? parent.depth + 1 : 0,
    presence: presenceByStates(at, states, parent),
    extents: (facts as Node).extents,
    clip: parent?.clip,
    scrolls: role === 'scroll pane' || role === 'viewport' || (parent?.scrolls ?? false),
    shift: parent?.shift,
    inPixels: parent?.inPixels || (role === 'document web' && at.app.toolkit === 'chromium'),
    popovers: parent?.popovers ?? [],
  };
  if (node.presence === 'hidden') return node;
  if (needsGeometry(at.app)) await placeByGeometry(node);
  else if (isGtk3(at.app)) await placeInGtk3(node);
  else if (role === 'menu' && parent?.role === 'combo box' && !has(parent.states, 'expanded')) node.presence = 'hidden';
  return node;
}

/** In GTK 4 a page that has once been shown keeps its states and extents, but holds no point. */
export async function hideIfUnmapped(node: Node): Promise<void> {
  const { extents, at } = node;
  if (!extents || isEmpty(extents) || node.presence !== 'shown') return;
  const centre = { x: extents.x + extents.width / 2, y: extents.y + extents.height / 2 };
  if (!(await at.holds(centre).catch(orElse(true)))) {
    node.presence = node.parent && isCollection(node.parent) ? 'offscreen' : 'hidden';
  }
}

interface Answers {
  facts: Promise<Facts>;
  parent: Promise<Accessible | undefined>;
}

function question(at: Accessible): Answers {
  const extents = needsGeometry(at.app) ? extentsOf({ at }) : undefined;
  const facts = Promise.all([factsOf(at), extents]).then(([known, place]) => ({ ...known, extents: place }));
  const answers = { facts, parent: at.parent() };
  // Not all of them come to be awaited.
  for (const answer of Object.values(answers)) answer.catch(() => {});
  return answers;
}

function likelyLineage(at: Accessible): Accessible[] {
  const lineage: Accessible[] = [];
  let step: Accessible | undefined = at;
  for (; step && step.id !== step.app.root.id && lineage.length <= MOST_DEPTH; step = step.app.parents.get(step.path))
    lineage.push(step);
  return lineage;
}

/** Places an element by way of its ancestors. Undefined if it is dead. */
export async function locate(at: Accessible): Promise<Node | undefined> {
  // Those that were its ancestors are all asked at once. Their answers tell whether they still are.
  const asked = new Map(likelyLineage(at).map((one) => [one.id, question(one)]));
  const lineage: Promise<Facts>[] = [];
  let step: Accessible | undefined = at;
  while (step && step.id !== step.app.root.id && lineage.length <= MOST_DEPTH) {
    const answers: Answers = asked.get(step.id) ?? question(step);
    lineage.unshift(answers.facts);
    const parent = await answers.parent;
    if (parent) step.app.parents.set(step.path, parent);
    step = parent;
  }
  let node: Node | undefined;
  const all = await Promise.all(lineage);
  // A widget that was taken out of its window lives on while the app holds it.
  // In Qt, a tree or table that is itself a window names no parent.
  const isWindow = TOP_LEVEL_ROLES.includes(all[0]!.role) || (at.app.toolkit === 'qt' && isCollection(all[0]!));
  if (!step && !isWindow) return undefined;
  for (const facts of all) {
    node = await place(facts, node);
    if (at.app.toolkit === 'gtk4' && node.parent && (node.parent.extents === NOWHERE || isCollection(node.parent)))
      await hideIfUnmapped(node);
  }
  return node && !has(node.states, 'defunct') ? node : undefined;
}
