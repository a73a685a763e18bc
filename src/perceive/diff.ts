// What changed between two looks.
import { is, type ElementId, type State } from '../model/element.ts';
import { ignoring } from '../model/errors.ts';
import { formatRect, sameRect, union } from '../model/geometry.ts';
import { quote } from '../model/quote.ts';
import type { Change, ElementInfo } from '../model/results.ts';
import type { SystemWindow } from '../model/window.ts';
import type { Eyes } from './eyes.ts';
import { shapeOf } from './figures.ts';
import { infoOfNode, matchOf } from './found.ts';
import type { Look } from './look.ts';
import { pastModals } from './modal.ts';
import { descendants, type OutlineNode } from './outline.ts';
import { dialogsOf, sameWindow } from './viewpoint.ts';
import { changedRegions } from './vision/pixels.ts';

/** A caret or a terminal's cursor covers less than this many square points, and proves nothing. */
const LEAST_PAINTED_AREA = 600;
const ENDED: Partial<Record<State, string>> = {
  checked: 'unchecked',
  disabled: 'enabled',
  selected: 'unselected',
  expanded: 'collapsed',
  pressed: 'released',
  invalid: 'valid',
  busy: 'ready',
};

interface Entry {
  node: OutlineNode;
  parent?: OutlineNode;
}

function entriesOf(root: OutlineNode): Map<ElementId, Entry> {
  const entries = new Map<ElementId, Entry>();
  const visit = (parent: OutlineNode): void => {
    for (const node of parent.children) {
      entries.set(node.id, { node, parent });
      visit(node);
    }
  };
  visit(root);
  return entries;
}

/** Takes out of both lists what they have in common. Apps often rebuild an element just as it was. */
function withoutCommon<T>(gone: T[], come: T[], keyOf: (item: T) => string): [gone: T[], come: T[]] {
  const unmatched = (items: T[], others: T[]): T[] => {
    const counts = new Map<string, number>();
    for (const key of others.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
    return items.filter((item) => {
      const count = counts.get(keyOf(item)) ?? 0;
      counts.set(keyOf(item), count - 1);
      return count <= 0;
    });
  };
  return [unmatched(gone, come), unmatched(come, gone)];
}

/** What to add to the element's new line, or undefined if nothing worth telling has changed. */
function alteration(old: OutlineNode, now: OutlineNode): string | undefined {
  const details = old.states.filter((state) => !is(now, state)).flatMap((state) => ENDED[state] ?? []);
  const revalued = (old.value ?? '') !== (now.value ?? '') || old.fullLength !== now.fullLength;
  if (revalued && !now.value) details.push('emptied');
  if (old.name !== now.name) details.push(`(was ${quote(old.name, 40)})`);
  const altered = details.length > 0 || revalued || now.states.some((state) => !is(old, state));
  return altered ? details.join(' ') : undefined;
}

function differInFigures(old: OutlineNode, now: OutlineNode): boolean {
  const statesOf = ({ states }: OutlineNode): string => states.filter((state) => state !== 'focused').join();
  return shapeOf(now) !== undefined && shapeOf(old) === shapeOf(now) && statesOf(old) === statesOf(now);
}

function diffNodes(eyes: Eyes, window: SystemWindow, before: OutlineNode, after: OutlineNode): Change[] {
  const [old, now] = [entriesOf(before), entriesOf(after)];
  const infoOf = ({ node, parent }: Entry): ElementInfo => infoOfNode(eyes, window, node, parent?.sheet === true);
  const [gone, come] = withoutCommon(
    [...old.values()].filter(({ node }) => !now.has(node.id)),
    [...now.values()].filter(({ node }) => !old.has(node.id)),
    ({ node }) => JSON.stringify([node.role, node.name, node.value, node.states]),
  );

  const changed = [...now.values()].flatMap((entry): Change[] => {
    const earlier = old.get(entry.node.id);
    const detail = earlier && alteration(earlier.node, entry.node);
    if (!earlier || detail === undefined) return [];
    const withFocus = { ...earlier.node, states: [...earlier.node.states, 'focused' as const] };
    const focusOnly = alteration(withFocus, entry.node) === undefined || undefined;
    const figuresOnly = (!focusOnly && differInFigures(earlier.node, entry.node)) || undefined;
    return [{ kind: 'changed', element: infoOf(entry), detail: detail || undefined, focusOnly, figuresOnly }];
  });
  const depths = new Map<OutlineNode | undefined, number>();
  const added = come.map((entry): Change => {
    const depth = (depths.get(entry.parent) ?? -1) + 1;
    depths.set(entry.node, depth);
    return { kind: 'added', element: infoOf(entry), depth };
  });
  const goneNodes = new Set<OutlineNode | undefined>(gone.map(({ node }) => node));
  const removed = gone
    .filter(({ parent }) => !goneNodes.has(parent))
    .map(({ node }): Change => {
      const inside = descendants(node).filter((inner) => goneNodes.has(inner)).length;
      return {
        kind: 'removed',
        element: { role: node.role, name: node.name, states: [] },
        detail: inside > 0 ? `and ${inside} inside` : undefined,
      };
    });
  return [...changed, ...added, ...removed];
}

export function diffOutlines(eyes: Eyes, window: SystemWindow, old: OutlineNode, now: OutlineNode): Change[] {
  const { before, after, freed } = pastModals(eyes, old, now);
  const changes = diffNodes(eyes, window, before, after);
  if (!freed) return changes;
  return [{ kind: 'changed', element: infoOfNode(eyes, window, freed.page, false), detail: freed.detail }, ...changes];
}

function windowChange(look: Look, kind: Change['kind'], window: SystemWindow, detail?: string): Change {
  return { kind, element: { role: window.kind, name: window.title, ref: look.info(window).id, states: [] }, detail };
}

async function diffPixels(before: Look, after: Look, old: SystemWindow, window: SystemWindow): Promise<Change[]> {
  const [oldPicture, picture] = await Promise.all([before.picture(old), after.picture(window)]);
  const regions = changedRegions(oldPicture, picture);
  if (regions.length === 0) return [];
  const read = async (): Promise<Change[]> => {
    // In this order, so that the reader keeps the newer picture.
    const [gone, come] = withoutCommon(await before.seenText(old), await after.seenText(window), ({ text }) => text);
    return [
      ...come.map(({ text, bounds }): Change => {
        const { role, name, ref, states } = matchOf(after.eyes, { source: 'ocr', window, name: text, bounds });
        return { kind: 'added', element: { role, name, ref, states }, detail: '(ocr)' };
      }),
      ...gone.map(({ text }): Change => ({
        kind: 'removed',
        element: { role: 'text', name: text, states: [] },
        detail: '(ocr)',
      })),
    ];
  };
  const changes = (await read().catch(ignoring('unsupported'))) ?? [];
  if (changes.length > 0 || regions.every(({ width, height }) => width * height < LEAST_PAINTED_AREA)) return changes;
  return [windowChange(after, 'changed', window, `repainted at ${formatRect(union(regions))}`)];
}

async function diffWindow(before: Look, after: Look, old: SystemWindow, window: SystemWindow): Promise<Change[]> {
  const details = [
    old.title !== window.title && `(was ${quote(old.title, 60)})`,
    !sameRect(old.bounds, window.bounds) && `at ${formatRect(window.bounds)}`,
    old.minimized !== window.minimized && (window.minimized ? 'minimized' : 'restored'),
  ].filter(Boolean);
  const changes = details.length > 0 ? [windowChange(after, 'changed', window, details.join(' '))] : [];
  const titleShape = ({ kind, title }: SystemWindow): string | undefined => shapeOf({ role: kind, name: title });
  if (details.length === 1 && old.title !== window.title && titleShape(old) && titleShape(old) === titleShape(window))
    changes[0]!.figuresOnly = true;
  if (window.minimized !== old.minimized) return changes;
  const [earlier, outline] = before.hasTree(old) ? await Promise.all([before.outline(old), after.outline(window)]) : [];
  const inTree = earlier && outline ? diffOutlines(after.eyes, window, earlier, outline) : [];
  const inPixels = before.hasPicture(old)
    ? await diffPixels(before, after, old, window).catch(ignoring('unsupported', 'not_actionable', 'no_permission'))
    : [];
  const told = new Set(inTree.flatMap(({ element }) => [element.name, element.value]));
  return [...changes, ...inTree, ...(inPixels ?? []).filter(({ element }) => !told.has(element.name))];
}

async function newWindow(look: Look, window: SystemWindow, withContent: boolean): Promise<Change[]> {
  const heading = windowChange(look, 'added', window, withContent ? undefined : `app ${quote(window.app.name, 60)}`);
  const outline = withContent ? await look.outline(window).catch(ignoring('stale', 'timeout')) : undefined;
  const content = outline ? diffOutlines(look.eyes, window, { ...outline, children: [] }, outline) : [];
  return [heading, ...content.map((change) => ({ ...change, depth: (change.depth ?? 0) + 1 }))];
}

/** Whether a window is, or belongs with, one of those that were worked in. */
export function related(window: SystemWindow, worked: SystemWindow[], windows: SystemWindow[]): boolean {
  return worked.some((other) => other.pid === window.pid || dialogsOf(other, windows).includes(window));
}

/** The changes in the apps that were worked in. What the person does meanwhile in other apps is none of ours. */
export async function diffLooks(before: Look, after: Look, worked: SystemWindow[]): Promise<Change[]> {
  const counterpart = (window: SystemWindow, look: Look): SystemWindow | undefined =>
    look.windows.find((other) => sameWindow(other, window));
  const ours = before.windows.filter((window) => related(window, worked, before.windows));
  const opened = after.windows.filter(
    (window) => !counterpart(window, before) && related(window, worked, after.windows),
  );
  const parts = await Promise.all([
    ...opened.map((window) => newWindow(after, window, true)),
    ...ours.map(async (old) => {
      const window = counterpart(old, after);
      // A window that is closing is still listed for a moment after its tree has gone.
      const changes = window && (await diffWindow(before, after, old, window).catch(ignoring('stale')));
      return changes ?? [windowChange(before, 'removed', old)];
    }),
  ]);
  return parts.flat();
}
