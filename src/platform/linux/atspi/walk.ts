// One read of a tree. Calls overlap, and nothing is asked about what cannot be in the result.
import { type Element, is } from '../../../model/element.ts';
import { intersection, type Point, type Rect } from '../../../model/geometry.ts';
import { CONTROL_ROLES, SELECTABLE_ROLES, STATIC_TEXT_ROLES } from '../../../model/roles.ts';
import type { ReadOptions } from '../../tree.ts';
import { unlessRefused } from '../dbus.ts';
import type { Accessible } from './accessible.ts';
import { describe } from './describe.ts';
import { readLongList } from './lists.ts';
import {
  ancestor,
  extentsOf,
  type Facts,
  hideIfUnmapped,
  isCollection,
  isShut,
  isWeb,
  MOST_DEPTH,
  needsGeometry,
  type Node,
  NOWHERE,
  place,
  type Presence,
  presenceByStates,
} from './node.ts';
import { isPage, mayHoldLooseText, readPageChildren } from './page.ts';
import { showingChildren } from './page-view.ts';
import { FLOWS_FROM, FLOWS_TO, type StateSet, stateSet } from './protocol.ts';
import { isSheet, readSheet } from './sheet.ts';
import { Source } from './source.ts';
import type { Space } from './space.ts';
import { readTable } from './table.ts';

const MOST_ELEMENTS = 30_000;
/** More children than this are not gone through one by one to learn which of them show. */
const LONG_LIST = 150;
const MOST_PAGES = 200;
const SHOWING_TEXT = stateSet('showing', 'visible');

/** What a read met that its caller should hear of. */
export interface Findings {
  /** Something that scrolling would bring was left out. */
  skippedOffscreen: boolean;
  /** The limit that was met. */
  cutAt?: string;
  /** No cell had text, perhaps because one is being edited. */
  blankSheet?: boolean;
  /** A text document goes on beyond the paragraphs that it tells of. */
  partOfText?: boolean;
  page?: 'read' | 'loading' | 'too long';
}

export class Walk {
  readonly options: ReadOptions;
  readonly space: Space;
  readonly source = new Source();
  readonly findings: Findings = { skippedOffscreen: false };
  /** Elements that a search has found to be on screen. */
  readonly showing = new Set<string>();
  /** After a search, the children of each element that lead to a match. */
  readonly leads = new Map<string, Accessible[]>();
  /** The elements of pages that have children off screen. */
  readonly scrolled: Node[] = [];
  readonly #seen = new Set<string>();
  readonly #popoverShifts = new Map<string, Promise<Point | undefined>>();

  constructor(space: Space, options: ReadOptions) {
    this.space = space;
    this.options = options;
  }

  /** For a glance that leaves no mark on this read. */
  aside(): Walk {
    return new Walk(this.space, { reach: 'document', signal: this.options.signal });
  }

  hasSeen(at: Accessible): boolean {
    return this.#seen.has(at.id);
  }

  /** The element with all that is wanted of what is inside it. */
  async read(node: Node): Promise<Element> {
    this.options.signal?.throwIfAborted();
    this.#seen.add(node.at.id);
    const element = await this.describe(node);
    if (isPage(node) && node.presence === 'shown' && !ancestor(node, isPage)) {
      this.findings.page ??=
        node.childCount === 0 && (!node.name || node.at.app.toolkit === 'chromium') ? 'loading' : 'read';
    }
    if (is(element, 'protected') || (node.childCount === 0 && !mayHoldLooseText(node, element))) return element;
    if (isShut(node) && this.options.reach !== 'hidden') return element;
    if (node.depth < MOST_DEPTH) await this.#readChildren(node, element);
    else this.findings.cutAt = `${MOST_DEPTH} levels`;
    if (CONTROL_ROLES.has(element.role) || SELECTABLE_ROLES.has(element.role)) dropEchoes(element, element.name);
    // GTK 4's menu button only wraps the button that works.
    const [inner] = element.children;
    if (node.at.app.toolkit !== 'gtk4') return element;
    if (element.role === 'combobox') return { ...element, children: withoutOpener(element.children) };
    const wraps = element.role === 'button' && inner?.role === 'button';
    return wraps ? { ...inner, children: [...inner.children, ...element.children.slice(1)] } : element;
  }

  async describe(node: Node): Promise<Element> {
    const bounded = (this.options.bounds || needsGeometry(node.at.app)) && node.presence !== 'hidden';
    const [element, extents] = await Promise.all([describe(node, this.source), bounded ? extentsOf(node) : undefined]);
    if (bounded && node.popovers.length > 0) node.shift = await this.#shiftInside(node.popovers);
    return this.withBounds(element, extents, node);
  }

  #shiftInside(popovers: Node[]): Promise<Point | undefined> {
    const { at, extents } = popovers.at(-1)!;
    const shift = this.#popoverShifts.get(at.id) ?? this.space.shiftOfPopover(extents!, popovers.length - 1);
    this.#popoverShifts.set(at.id, shift);
    return shift;
  }

  withBounds(element: Element, extents: Rect | undefined, { shift, inPixels }: Node): Element {
    const bounds = extents && this.space.toGlobal(extents, shift, inPixels);
    if (bounds) element.bounds = bounds;
    return element;
  }

  /** Reads each child that is wanted; the others leave a gap. Those off screen are counted on the parent's element. */
  async visit(children: Accessible[], parent: Node, element: Element): Promise<(Element | undefined)[]> {
    const room = Math.max(0, MOST_ELEMENTS - this.#seen.size);
    if (children.length > room) {
      this.findings.cutAt = `${MOST_ELEMENTS} elements`;
      this.findings.skippedOffscreen = true;
      // A paragraph's name has said what is in it.
      if (!element.name || !STATIC_TEXT_ROLES.has(element.role)) this.leaveUnread(element, children.length - room);
    }
    const nodes = await Promise.all(
      children.slice(0, room).map((at) => this.#place(at, parent, element).catch(unlessRefused)),
    );
    if (parent.at.app.toolkit === 'gtk4') await Promise.all(pagesAmong(nodes, parent).map(hideIfUnmapped));
    return Promise.all(
      nodes.map((node) =>
        node && this.#wants(node.presence, element) ? this.read(node).catch(unlessRefused) : undefined,
      ),
    );
  }

  async adopt(children: Accessible[], parent: Node, element: Element): Promise<void> {
    for (const child of await this.visit(children, parent, element)) if (child) element.children.push(child);
  }

  leaveUnread(element: Element, count: number): void {
    if (count <= 0) return;
    element.unread = (element.unread ?? 0) + count;
    this.findings.skippedOffscreen = true;
  }

  #wants(presence: Presence, parent: Element): boolean {
    const { reach } = this.options;
    if (presence === 'offscreen' && reach === 'screen') this.leaveUnread(parent, 1);
    return presence === 'shown' || reach === 'hidden' || (presence === 'offscreen' && reach === 'document');
  }

  async #place(at: Accessible, parent: Node, element: Element): Promise<Node | undefined> {
    if (this.#seen.has(at.id)) return undefined;
    this.#seen.add(at.id);
    if (at.app !== parent.at.app) await at.app.ready();
    const facts = this.source.known(at) ?? (await this.#ask(at, parent, element));
    if (facts) at.app.parents.set(at.path, parent.at);
    return facts && !saysNothingNew(facts, element) ? place(facts, parent) : undefined;
  }

  async #ask(at: Accessible, parent: Node, element: Element): Promise<Facts | undefined> {
    const shows = this.showing.has(at.id);
    if (shows && at.app.knownRole(at.path) === 'static') {
      // Most of a page. Without a name it is a wrapper, such as emphasis.
      const name = await at.name();
      if (name) return { at, role: 'static', states: SHOWING_TEXT, name, childCount: 0 };
    }
    let states: StateSet | Promise<StateSet> = at.states();
    if (!shows && !this.#wants(presenceByStates(at, (states = await states), parent), element)) return undefined;
    const [role, summary, known] = await Promise.all([at.role(), at.summary(), states]);
    return { at, role, states: known, ...summary };
  }

  async #readChildren(node: Node, element: Element): Promise<void> {
    if (isWeb(node.at.app)) return readPageChildren(this, node, element);
    // Counted first, since a table may claim billions.
    if (isCollection(node)) node.childCount ??= await node.at.childCount();
    if (node.role === 'document text' && (await goesOn(node))) this.findings.partOfText = true;
    if (isSheet(node)) return readSheet(this, node, element);
    if (isCollection(node) && (await readTable(this, node, element))) return;
    if ((node.childCount ?? 0) > LONG_LIST) return readLongList(this, node, element);
    // Most of LibreOffice's tools are hidden.
    const sifts = node.role === 'tool bar' && node.at.app.toolkit === 'libreoffice' && this.options.reach !== 'hidden';
    await this.adopt(await (sifts ? showingChildren(this, node) : this.source.children(node)), node, element);
  }
}

/** Writer has elements only for the paragraphs in view, but those at the ends name their neighbours. */
async function goesOn({ at, childCount = 0 }: Node): Promise<boolean> {
  const ends = [
    [0, FLOWS_FROM],
    [childCount - 1, FLOWS_TO],
  ] as const;
  const beyond = ends.map(async ([index, relation]) => (await at.child(index).catch(unlessRefused))?.related(relation));
  return (await Promise.all(beyond)).some((neighbours) => neighbours?.length);
}

/** The button inside GTK 4's drop-down does what a click on the whole does. */
function withoutOpener(elements: Element[]): Element[] {
  return elements.flatMap((element) => {
    if (element.role === 'button') return element.children;
    return element.role === 'generic' ? { ...element, children: withoutOpener(element.children) } : element;
  });
}

function dropEchoes(element: Element, name: string): void {
  element.children = element.children.filter(
    (child) => !STATIC_TEXT_ROLES.has(child.role) || child.name !== name || child.children.length > 0,
  );
  for (const child of element.children) if (child.role === 'generic') dropEchoes(child, name);
}

/** An empty box, or text that repeats its parent's name. */
function saysNothingNew({ at, role, name, childCount }: Facts, parent: Element): boolean {
  if (childCount !== 0) return false;
  if (role === 'static' && name !== '' && name.trim() === '') return true;
  if (role === 'filler') return at.app.toolkit === 'gtk4';
  return (
    (role === 'label' || role === 'static') &&
    parent.name !== '' &&
    name.trim() === parent.name &&
    isNamedByContent(parent)
  );
}

function isNamedByContent({ role }: Element): boolean {
  return !['window', 'dialog', 'alertdialog', 'document'].includes(role);
}

/** Those that may be the pages of a stack: they lie on one another, or each in an element that has no extents. */
function pagesAmong(nodes: (Node | undefined)[], parent: Node): Node[] {
  const placed = nodes.filter((node): node is Node => node?.presence === 'shown');
  if (parent.extents === NOWHERE) return placed;
  if (placed.length > MOST_PAGES) return [];
  return placed.filter((node) => placed.some((other) => other !== node && intersection(node.extents!, other.extents!)));
}
