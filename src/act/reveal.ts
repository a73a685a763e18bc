// Scrolling an element into view.
import { flatten, is, type Element, type ElementDetails } from '../model/element.ts';
import { DeskhandError, ignoring } from '../model/errors.ts';
import { centreOf, contains, intersection, sameRect, type Rect } from '../model/geometry.ts';
import type { Direction } from '../model/input.ts';
import { MENU_ITEM_ROLES, type Role } from '../model/roles.ts';
import { poll } from '../model/time.ts';
import type { SystemWindow } from '../model/window.ts';
import { BROWSERS } from './routes.ts';
import type { Scene } from './scene.ts';
import { inspectAgain, type Subject } from './subject.ts';

const ARRIVAL_MS = 1000;
/** Scrolling that glides has ended when nothing has moved for longer than a frame. */
const STILL_MS = 20;
const WHEELING_MS = 45_000;
/** In one turn. More would keep a slow app silent for long enough to pass for frozen. */
const MOST_NOTCHES = 1000;
/** Less than this is too little to aim at. */
const LEAST_SHOWING = 12;

export const SCROLLING_ROLES: ReadonlySet<Role> = new Set([
  'scrollarea',
  'document',
  'table',
  'tree',
  'list',
  'listbox',
]);

/** A menu or list that has popped up may reach beyond its window. */
export function inPopup({ element, ancestors }: Subject): boolean {
  if (!element) return false;
  const inList = ancestors.some(({ role }) => role === 'menu' || role === 'combobox');
  return inList || MENU_ITEM_ROLES.has(element.role) || element.role === 'option';
}

/** The ancestors that can hide a part of the subject. Native widgets clip what is in them; on a page it may overflow. */
export function clippersOf({ toolkit, ancestors }: Subject): Element[] {
  if (!BROWSERS.includes(toolkit)) return ancestors.slice(0, -1);
  return ancestors.filter(({ role }) => role === 'document' || role === 'scrollarea');
}

/** The part of the window that shows through all of them. */
export function viewThrough(window: SystemWindow, clippers: ({ bounds?: Rect } | undefined)[]): Rect {
  return clippers.reduceRight<Rect>(
    (view, outer) => (outer?.bounds && intersection(view, outer.bounds)) ?? view,
    window.bounds,
  );
}

export function isInView({ bounds, states }: Pick<Element, 'bounds' | 'states'>, view: Rect): boolean {
  if (states.includes('offscreen') || !bounds) return !states.includes('offscreen');
  const showing = intersection(bounds, view);
  return (
    !!showing && (['width', 'height'] as const).every((side) => showing[side] >= Math.min(bounds[side], LEAST_SHOWING))
  );
}

/** The element once it has stopped moving. */
export async function atRest(
  scene: Scene,
  subject: Subject,
  ready: (element: ElementDetails) => boolean,
  stillMs = STILL_MS,
): Promise<ElementDetails | undefined> {
  let [place, since] = ['', 0];
  const still = async (): Promise<ElementDetails | false> => {
    const element = await inspectAgain(scene, subject);
    const now = JSON.stringify([element.bounds, element.states]);
    if (now !== place) [place, since] = [now, performance.now()];
    return performance.now() - since > stillMs && ready(element) && element;
  };
  return poll(still, ARRIVAL_MS + stillMs, scene.signal);
}

/** How far the view is from the element: in points, or else in elements that lie between. */
interface Gap {
  direction: Direction;
  size?: number;
}

function gapByBounds(bounds: Rect, view: Rect): Gap {
  const [there, here] = [centreOf(bounds), centreOf(view)];
  const sideways = contains(view, { x: here.x, y: there.y });
  const distance = sideways ? there.x - here.x : there.y - here.y;
  const [back, forth] = sideways ? (['left', 'right'] as const) : (['up', 'down'] as const);
  return { direction: distance > 0 ? forth : back, size: Math.abs(distance) };
}

/** Some toolkits give no bounds for what is off screen. Its place among what shows still tells the way. */
async function gapByOrder(scene: Scene, { window, element, ancestors }: Subject): Promise<Gap | undefined> {
  const position = [element!, ...ancestors].find((each) => each.position !== undefined)?.position;
  const scroller = ancestors.find(({ role }) => SCROLLING_ROLES.has(role));
  if (!scroller) return undefined;
  const { root } = await scene.eyes.platform.tree.read(window, {
    reach: position === undefined ? 'document' : 'screen',
    root: scroller.id,
    signal: scene.signal,
  });
  const content = (each: Element): boolean =>
    each.id === element!.id || (each.children.length === 0 && !['scrollbar', 'columnheader'].includes(each.role));
  const order = flatten(root).filter(position === undefined ? content : (each) => each.position !== undefined);
  const placeOf = (each: Element, index: number): number => (position === undefined ? index : each.position!);
  const showing = order.flatMap((each, index) => (is(each, 'offscreen') ? [] : placeOf(each, index)));
  if (showing.length === 0) return undefined;
  const distance = (position ?? order.findIndex(({ id }) => id === element!.id)) - showing[showing.length >> 1]!;
  return { direction: distance > 0 ? 'down' : 'up', size: showing.length > 1 ? Math.abs(distance) : undefined };
}

async function wheelTo(scene: Scene, subject: Subject, view: Rect): Promise<ElementDetails | undefined> {
  // About as many notches as move the view by a little less than itself.
  const page = Math.max(1, Math.floor(Math.cbrt(view.height) * 0.9));
  const deadline = performance.now() + WHEELING_MS;
  let element = subject.element!;
  let last: { gap: Gap; notches: number } | undefined;
  let stuck = 0;
  while (stuck < 2 && performance.now() < deadline) {
    const gap = (element.bounds ? gapByBounds(element.bounds, view) : await gapByOrder(scene, subject)) ?? {
      direction: last?.gap.direction ?? 'down',
    };
    // The last turn has shown how far a notch goes.
    const covered =
      last?.gap.size && gap.size && last.gap.size - (gap.direction === last.gap.direction ? gap.size : -gap.size);
    const notches =
      covered && covered > 0
        ? Math.min(MOST_NOTCHES, Math.max(1, Math.round((gap.size! * last!.notches) / covered)))
        : page;
    stuck = covered === 0 ? stuck + 1 : 0;
    last = { gap, notches };
    await scene.via('pointer', subject, { input: (hands) => hands.scroll(centreOf(view), gap.direction, notches) });
    await scene.flush();
    const earlier = element.bounds;
    const moved = ({ bounds }: ElementDetails): boolean => !earlier || !bounds || !sameRect(bounds, earlier);
    element = (await atRest(scene, subject, moved)) ?? element;
    if (isInView(element, view)) return element;
  }
  return undefined;
}

/** Scrolls to the subject if it is off screen. Returns whether it had to. */
export async function reveal(scene: Scene, subject: Subject): Promise<boolean> {
  return !!subject.element && !subject.point && is(subject.element, 'offscreen') && bringIntoView(scene, subject);
}

/** As `reveal`, also for what shows too little to aim at. */
export async function bringIntoView(scene: Scene, subject: Subject): Promise<boolean> {
  const { window } = subject;
  const inspect = ({ id }: Element): Promise<ElementDetails | undefined> =>
    scene.eyes.platform.tree.inspect(window, id).catch(ignoring('stale'));
  const [element, clippers] = await Promise.all([
    inspectAgain(scene, subject),
    Promise.all(clippersOf(subject).map(inspect)),
  ]);
  subject.element = element;
  if (inPopup(subject) && !is(element, 'offscreen')) return false;
  const view = viewThrough(window, clippers);
  if (isInView(element, view)) return false;
  // A sheet tells nothing of where a cell off screen lies, but follows its cursor.
  const bring = subject.ancestors[0]?.sheet ? 'focus' : 'scrollIntoView';
  const asked = await scene
    .via('reveal', subject, { accessibility: (tree) => tree[bring](window, element.id) })
    .catch(ignoring('unsupported'));
  const shown =
    (asked && (await atRest(scene, subject, (now) => isInView(now, view)))) || (await wheelTo(scene, subject, view));
  if (!shown)
    throw new DeskhandError(
      'not_actionable',
      `${subject.label} is off screen, and scrolling did not bring it into view.`,
    );
  subject.element = shown;
  subject.scrolled = true;
  return true;
}
