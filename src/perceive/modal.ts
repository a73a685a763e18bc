// Behind a page's modal dialog the rest of the page is inert, and out of the tree. It has not gone, nor is it new after.
import type { ElementId } from '../model/element.ts';
import { DIALOG_ROLES } from '../model/roles.ts';
import type { Eyes } from './eyes.ts';
import { descendants, type OutlineNode } from './outline.ts';

/** Live regions and wrappers stay in the tree, so a page counts as covered when less than this share is left of it. */
const COVERED_SHARE = 0.25;

interface Comparison {
  before: OutlineNode;
  after: OutlineNode;
  /** The page that a dialog has set free, and what there is to say of it. */
  freed?: { page: OutlineNode; detail: string };
}

function outermost(node: OutlineNode, test: (node: OutlineNode) => boolean): OutlineNode[] {
  return node.children.flatMap((child) => (test(child) ? child : outermost(child, test)));
}

const pagesIn = (root: OutlineNode): OutlineNode[] => outermost(root, ({ role }) => role === 'document');
const dialogsIn = (page: OutlineNode): OutlineNode[] => outermost(page, ({ role }) => DIALOG_ROLES.has(role));
const idsIn = (page: OutlineNode): Set<ElementId> => new Set(descendants(page).map(({ id }) => id));

function sizeBesideDialogs({ children }: OutlineNode): number {
  return children.reduce((sum, child) => sum + (DIALOG_ROLES.has(child.role) ? 0 : 1 + sizeBesideDialogs(child)), 0);
}

function isCovered(page: OutlineNode, free: OutlineNode): boolean {
  return dialogsIn(page).length > 0 && sizeBesideDialogs(page) < sizeBesideDialogs(free) * COVERED_SHARE;
}

function replacing(root: OutlineNode, page: OutlineNode): OutlineNode {
  return root.id === page.id ? page : { ...root, children: root.children.map((child) => replacing(child, page)) };
}

/** What the covered page has too, and the messages, which are news in any case. */
function sharedWith(covered: OutlineNode, page: OutlineNode): OutlineNode {
  const ids = idsIn(covered);
  const isMessage = ({ role }: OutlineNode): boolean => role === 'alert' || role === 'status';
  const pruned = (node: OutlineNode): OutlineNode => ({
    ...node,
    children: outermost(node, (inner) => ids.has(inner.id) || isMessage(inner)).map((inner) =>
      isMessage(inner) ? inner : pruned(inner),
    ),
  });
  return pruned(page);
}

function withoutFocus(node: OutlineNode): OutlineNode {
  const states = node.states.filter((state) => state !== 'focused');
  return { ...node, states, children: node.children.map(withoutFocus) };
}

/** What to compare in place of two outlines of a window. A page that is set free is held against how it was covered. */
export function pastModals(
  { sightings: { behindDialogs } }: Eyes,
  before: OutlineNode,
  after: OutlineNode,
): Comparison {
  const pages = pagesIn(after);
  for (const old of pagesIn(before)) {
    const page = pages.find(({ id }) => id === old.id);
    if (!page) continue;
    const behind = dialogsIn(old)
      .map(({ id }) => behindDialogs.get(id))
      .find(Boolean);
    const opens = isCovered(page, old);
    // One dialog may follow another over the same page.
    const kept = opens ? old : behind;
    if (kept) for (const { id } of dialogsIn(page)) behindDialogs.set(id, kept);
    if (opens) return { before: replacing(before, sharedWith(page, old)), after };
    if (!isCovered(old, page)) continue;
    if (!behind) {
      const freed = { page, detail: 'is no longer behind a dialog: take a snapshot' };
      return { before, after: replacing(after, sharedWith(old, page)), freed };
    }
    const ids = idsIn(page);
    const renewed = descendants(behind).filter(({ id }) => !ids.has(id)).length > ids.size / 2;
    return {
      before: replacing(before, withoutFocus({ ...old, children: [...behind.children, ...dialogsIn(old)] })),
      after: replacing(after, withoutFocus(page)),
      freed: { page, detail: `is back${renewed ? ', with new refs' : ''}` },
    };
  }
  return { before, after };
}
