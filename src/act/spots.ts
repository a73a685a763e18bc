// Where on an element to point, and what a click there would hit.
import { flatten, type Element } from '../model/element.ts';
import { centreOf, intersection, type Point, type Rect } from '../model/geometry.ts';
import { describeElement } from '../model/results.ts';
import { CONTROL_ROLES, SELECTABLE_ROLES } from '../model/roles.ts';
import { labelOf, type Placed } from '../perceive/matching.ts';

const NAME_INSET = 24;
const CORNER_INSET = 6;
const STAND_IN_SIZE = 4;
const FAR_LEFT = -5000;

/** The centre first. Something may lie over a part of the subject, or it may wrap around a line. */
export function spotsIn(area: Rect): Point[] {
  const shares = [
    [0.5, 0.5],
    [0.15, 0.25],
    [0.85, 0.75],
    [0.85, 0.25],
    [0.15, 0.75],
  ] as const;
  return shares.map(([across, down]) => ({
    x: Math.floor(area.x + area.width * across),
    y: Math.floor(area.y + area.height * down),
  }));
}

/** A person points at a row's name. The blank beside it may belong to the list, and a cell further on may be a button. */
function spotOnName(element: Element, view: Rect): Point[] {
  const name =
    element.role === 'row'
      ? flatten(element).find((inner) => inner !== element && inner.name && inner.children.length === 0)
      : undefined;
  const area = name?.bounds && !CONTROL_ROLES.has(name.role) && intersection(name.bounds, view);
  return area ? [{ x: area.x + Math.min(NAME_INSET, area.width >> 1), y: centreOf(area).y }] : [];
}

/** A control that a page keeps out of sight, and draws something else for. */
export function isStandIn({ bounds }: Pick<Element, 'bounds'>): boolean {
  return !bounds || Math.min(bounds.width, bounds.height) <= STAND_IN_SIZE || bounds.x < FAR_LEFT;
}

/** What would get a click in place of the element. `chain` is what lies at the point, the innermost first. */
export function obstruction({ element, ancestors }: Placed, chain: Element[]): string | undefined {
  const [hit] = chain;
  // Many hit tests stop at a container, which proves nothing either way.
  if (!hit || chain.some(({ id }) => id === element.id) || ancestors.some(({ id }) => id === hit.id)) return undefined;
  // A label may lie over the control that it works.
  if (element.name && labelOf(hit) === element.name && !CONTROL_ROLES.has(hit.role)) return undefined;
  const cover = chain.filter(({ id }) => !ancestors.some((ancestor) => ancestor.id === id));
  // So may what a page draws in place of a control, such as a code editor's lines. That is close kin.
  const isKin = ancestors.slice(0, 2).some(({ id, role }) => id === chain[cover.length]?.id && role !== 'document');
  if (isKin && isStandIn(element) && !cover.some(({ role }) => CONTROL_ROLES.has(role))) return undefined;
  const named = cover.find(labelOf) ?? flatten(hit).find(labelOf);
  return named ? describeElement({ role: named.role, name: labelOf(named), states: [] }) : 'something without a name';
}

/** The last are for an item with its branch beneath it, and for a link that wraps around a line. */
export function spotsOn(element: Element, view: Rect): Point[] {
  const area = intersection(element.bounds!, view)!;
  const { x, y, width, height } = area;
  const [across, down] = [Math.min(CORNER_INSET, width >> 1), Math.min(CORNER_INSET, height >> 1)];
  const edges = [
    { x: x + Math.min(NAME_INSET, width >> 1), y: y + down },
    { x: x + width - 1 - across, y: y + down },
    { x: x + across, y: y + height - 1 - down },
  ];
  const hasEdges = element.role === 'link' || SELECTABLE_ROLES.has(element.role);
  return [...spotOnName(element, view), ...spotsIn(area), ...(hasEdges ? edges : [])];
}

/** Whether a click would go to a control or item inside an item, or to the text around a link. Another spot is better. */
export function isBeside(element: Element, chain: Element[]): boolean {
  const depth = chain.findIndex(({ id }) => id === element.id);
  if (depth < 0) return element.role === 'link';
  if (!SELECTABLE_ROLES.has(element.role) || element.role === 'cell') return false;
  return chain.slice(0, depth).some((inner) => CONTROL_ROLES.has(inner.role) && labelOf(inner) !== labelOf(element));
}
