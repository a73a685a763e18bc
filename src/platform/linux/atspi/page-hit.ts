// The browser's own hit test. Only it knows which of several things that overlap on a page lies on top.
import type { Element } from '../../../model/element.ts';
import { centreOf, contains, type Point } from '../../../model/geometry.ts';
import { poll } from '../../../model/time.ts';
import { orElse } from '../dbus.ts';
import type { Accessible } from './accessible.ts';
import { ancestor, extentsOf, MOST_DEPTH, type Node } from './node.ts';
import { isPage } from './page.ts';
import type { Space } from './space.ts';

/** Chromium answers with a guess and only then asks the page. If the guess was right, nothing tells of that. */
const SECOND_THOUGHTS_MS = 120;
const GLIDE_MS = 3000;

/** While a page scrolls smoothly, Chromium tells where things are only twice a second, or after a hit test. */
export async function followGlide(node: Node): Promise<void> {
  const { app } = node.at;
  const page = app.toolkit === 'chromium' && performance.now() - app.scrolledAt < GLIDE_MS && ancestor(node, isPage);
  if (page) await page.at.childAt(centreOf(await extentsOf(page))).catch(orElse(undefined));
}

/** Firefox gives extents in scaled units, but takes points in screen pixels. */
export function pointFor({ at, shift, inPixels }: Node, space: Space, point: Point): Point {
  return space.toToolkit(point, shift, inPixels || at.app.toolkit === 'gecko');
}

async function innermostAt({ at }: Node, point: Point): Promise<Accessible | undefined> {
  const ask = (): Promise<Accessible | undefined> => at.childAt(point).catch(orElse(undefined));
  const guess = await ask();
  if (at.app.toolkit !== 'chromium') return guess;
  const corrected = async (): Promise<Accessible | false | undefined> => {
    const answer = await ask();
    return answer?.id !== guess?.id && answer;
  };
  return (await poll(corrected, SECOND_THOUGHTS_MS)) || guess;
}

function pathTo(element: Element, id: string): Element[] | undefined {
  if (element.id === id) return [element];
  for (const child of element.children) {
    const path = pathTo(child, id);
    if (path) return [...path, element];
  }
  return undefined;
}

/** The element of `root` that is on top at the point, then its ancestors. Undefined if the browser does not say. */
export async function pathOnTop(root: Element, page: Node, space: Space, point: Point): Promise<Element[] | undefined> {
  let hit = await innermostAt(page, pointFor(page, space, point));
  // A read leaves out what says nothing new, such as the text inside a button.
  for (let level = 0; hit && hit.id !== page.at.id && level < MOST_DEPTH; level++, hit = await hit.parent()) {
    const path = pathTo(root, hit.id);
    if (path) return path[0]!.bounds && contains(path[0]!.bounds, point) ? path : undefined;
  }
  return undefined;
}
