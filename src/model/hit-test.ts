import { flatten, type Element } from './element.ts';
import { contains, type Point } from './geometry.ts';

const ON_TOP = new Set(['menu', 'listbox', 'dialog', 'alertdialog']);
const CLIPPING = new Set(['scrollarea', 'document']);
const TALLEST_LINE = 26;

const mayPopOut = ({ role }: Element): boolean => ON_TOP.has(role) || role === 'menubar';

/** The smallest element at the point, within a popup if there is one there, then its ancestors. Toolkits' own answers are stale or wrong too often. */
export function pathAt(root: Element, point: Point): Element[] {
  let best = { path: [root], layer: -1, area: Infinity };
  const search = (element: Element, above: Element[], layer: number): void => {
    const { bounds, role } = element;
    // Firefox goes on listing a popup of suggestions after it has emptied and closed.
    if (role === 'menu' && element.children.length === 0) return;
    const inside = bounds !== undefined && contains(bounds, point);
    const path = [element, ...above];
    const opened = above[0]?.role === 'menuitem' && role.startsWith('menuitem');
    if (opened || (inside && above.length > 0 && ON_TOP.has(role))) layer++;
    if (bounds && !inside && CLIPPING.has(role) && !flatten(element).some(mayPopOut)) return;
    // An empty box may lie over everything, or be all that there is.
    const area = inside ? bounds.width * bounds.height * (role === 'generic' && !element.name ? 1e6 : 1) : Infinity;
    if (inside && (layer > best.layer || (layer === best.layer && area <= best.area))) best = { path, layer, area };
    for (const child of element.children) search(child, path, layer);
  };
  search(root, [], 0);
  return best.path;
}

/** Whether bounds cannot tell what is at this point of a page: things overlap there, or a link may wrap around it. */
export function isContested(path: Element[], point: Point): boolean {
  const page = path.findLast(({ role }) => role === 'document');
  // The list of a plain drop-down is drawn over the page, and is no part of it.
  if (!page || path.slice(1).some(({ role }) => role === 'combobox')) return false;
  if (path[0]!.role === 'link' && (path[0]!.bounds?.height ?? 0) > TALLEST_LINE) return true;
  return flatten(page).some((other) => other.bounds && contains(other.bounds, point) && !path.includes(other));
}
