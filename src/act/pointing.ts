// Getting the pointer onto a subject, at a point where nothing else lies.
import { flatten, is, type Element } from '../model/element.ts';
import { DeskhandError, hasCode } from '../model/errors.ts';
import { centreOf, formatPoint, intersection, type Point, type Rect } from '../model/geometry.ts';
import { pathAt } from '../model/hit-test.ts';
import type { Modifier, MouseButton } from '../model/input.ts';
import { describeElement } from '../model/results.ts';
import { CONTROL_ROLES } from '../model/roles.ts';
import { poll } from '../model/time.ts';
import type { SystemWindow } from '../model/window.ts';
import { labelOf, place, type Placed } from '../perceive/matching.ts';
import type { Delivery } from '../platform/input.ts';
import { DESKTOP } from './actor.ts';
import { untilHeeded } from './prompts.ts';
import { bringIntoView, clippersOf, inPopup, isInView, reveal, viewThrough } from './reveal.ts';
import type { Scene } from './scene.ts';
import { inspectAgain, type Subject } from './subject.ts';

/** How long whatever covers a subject is given to go away. */
const UNCOVER_MS = 1000;
const NAME_INSET = 24;

export interface ClickOptions {
  button: MouseButton;
  count: number;
  modifiers: Modifier[];
}

export const PLAIN_CLICK: ClickOptions = { button: 'left', count: 1, modifiers: [] };

/** The centre first. Something may lie over a part of the subject, or it may wrap around a line. */
function spotsIn(area: Rect): Point[] {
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

async function isUnderAnotherWindow(scene: Scene, window: SystemWindow, point: Point): Promise<boolean> {
  const top = await scene.actor.stage.platform.windows.at(point);
  if (window === DESKTOP) return top?.handle !== undefined;
  return top?.handle === undefined ? top?.pid !== window.pid : top.handle !== window.handle;
}

/** What would get a click in place of the element. `chain` is what lies at the point, the innermost first. */
function obstruction({ element, ancestors }: Placed, chain: Element[]): string | undefined {
  const [hit] = chain;
  // Many hit tests stop at a container, which proves nothing either way.
  if (!hit || chain.some(({ id }) => id === element.id) || ancestors.some(({ id }) => id === hit.id)) return undefined;
  // A label may lie over the control that it works.
  if (element.name && labelOf(hit) === element.name && !CONTROL_ROLES.has(hit.role)) return undefined;
  const named = chain.find(labelOf) ?? hit;
  return describeElement({ role: named.role, name: labelOf(named), states: [] });
}

/** The points to try, each with what is in its way in the window. */
async function candidates(
  scene: Scene,
  subject: Subject,
  delivery: Delivery,
): Promise<{ point: Point; obstacle(): Promise<string | undefined> }[]> {
  const { window, element } = subject;
  const free = async (): Promise<undefined> => undefined;
  if (subject.point) return [{ point: subject.point, obstacle: free }];
  if (!element) return spotsIn(subject.area ?? window.bounds).map((point) => ({ point, obstacle: free }));

  const root = await (await scene.look()).layout(window, element.id);
  const placed = place(root, element.id) ?? {
    element: { ...(await inspectAgain(scene, subject)), children: [] },
    ancestors: subject.ancestors,
  };
  const { bounds } = placed.element;
  if (!bounds || is(placed.element, 'offscreen')) return [];
  const view = inPopup(subject) ? bounds : viewThrough(window, clippersOf({ ...subject, ancestors: placed.ancestors }));
  if (!isInView(placed.element, view)) return [];
  // The system's own answer is worth its cost where a click could hit the person's work.
  const at = async (point: Point): Promise<Element[]> =>
    delivery === 'real' ? scene.eyes.platform.tree.at(window, point) : pathAt(root, point);
  return [...spotOnName(placed.element, view), ...spotsIn(intersection(bounds, view)!)].map((point) => ({
    point,
    obstacle: async () => obstruction(placed, await at(point)),
  }));
}

/** A point at which the pointer reaches the subject and nothing else. */
export async function pointOn(scene: Scene, subject: Subject, delivery: Delivery): Promise<Point> {
  let cause: string | undefined;
  const attempt = async (): Promise<Point | undefined> => {
    let spots = await candidates(scene, subject, delivery);
    if (spots.length === 0 && (await bringIntoView(scene, subject))) spots = await candidates(scene, subject, delivery);
    for (const { point, obstacle } of spots) {
      const covered = delivery === 'real' && (await isUnderAnotherWindow(scene, subject.window, point));
      const cover = covered ? 'another window' : await obstacle();
      if (!cover) return point;
      cause ??= `is covered by ${cover} at ${formatPoint(point)}`;
    }
    scene.forgetLook();
    return undefined;
  };
  const point = await poll(attempt, Math.min(scene.timeoutMs, UNCOVER_MS), scene.signal);
  if (point) return point;
  throw new DeskhandError(
    'not_actionable',
    `${subject.label} ${cause ?? 'has no place on screen'}, so nothing was sent.`,
  );
}

export async function clickOn(scene: Scene, subject: Subject, options: ClickOptions = PLAIN_CLICK): Promise<void> {
  const { window, element } = subject;
  const plain = options.button === 'left' && options.count === 1 && options.modifiers.length === 0 && !subject.point;
  const pressable = plain && element?.actions.includes('press');
  const selectable = plain && !pressable && element?.role === 'tab' && element.abilities.includes('select');
  await reveal(scene, subject).catch((error: unknown) => {
    if (!pressable || !hasCode(error, 'unsupported', 'not_actionable')) throw error;
  });
  await untilHeeded(subject, scene.signal);
  await scene.via(plain ? 'press' : 'pointer', subject, {
    accessibility:
      (pressable || selectable) &&
      ((tree) => (pressable ? tree.perform(window, element!.id, 'press') : tree.select(window, element!.id, true))),
    input: async (hands, delivery) => hands.click(await pointOn(scene, subject, delivery), options),
  });
}
