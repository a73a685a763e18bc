// Getting the pointer onto a subject, at a point where nothing else lies.
import { is, type Element } from '../model/element.ts';
import { DeskhandError, hasCode, ignoring } from '../model/errors.ts';
import { centreOf, formatPoint, type Point } from '../model/geometry.ts';
import { isContested, pathAt } from '../model/hit-test.ts';
import type { Modifier, MouseButton } from '../model/input.ts';
import { CHECKABLE_ROLES } from '../model/roles.ts';
import { poll } from '../model/time.ts';
import type { SystemWindow } from '../model/window.ts';
import { place } from '../perceive/matching.ts';
import type { Delivery } from '../platform/input.ts';
import { DESKTOP } from './actor.ts';
import { untilHeeded } from './prompts.ts';
import { atRest, bringIntoView, clippersOf, inPopup, isInView, reveal, viewThrough } from './reveal.ts';
import { BROWSERS } from './routes.ts';
import type { Scene } from './scene.ts';
import { isBeside, isStandIn, obstruction, spotsIn, spotsOn } from './spots.ts';
import { inspectAgain, type Subject } from './subject.ts';

/** How long whatever covers a subject is given to go away. */
const UNCOVER_MS = 1000;
/** A page that scrolls smoothly starts slowly, and may skip a few frames. */
const GLIDE_STILL_MS = 100;

export interface ClickOptions {
  button: MouseButton;
  count: number;
  modifiers: Modifier[];
}

export const PLAIN_CLICK: ClickOptions = { button: 'left', count: 1, modifiers: [] };

async function isUnderAnotherWindow(scene: Scene, window: SystemWindow, point: Point): Promise<boolean> {
  const top = await scene.actor.stage.platform.windows.at(point);
  if (window === DESKTOP) return top?.handle !== undefined;
  return top?.handle === undefined ? top?.pid !== window.pid : top.handle !== window.handle;
}

interface Candidate {
  point: Point;
  /** What is in its way in the window, and whether it would do only for want of a better one. */
  judge(): Promise<{ obstacle?: string; beside?: boolean }>;
}

/** The points to try, the best first. */
async function candidates(scene: Scene, subject: Subject, delivery: Delivery): Promise<Candidate[]> {
  const { window, element } = subject;
  const free: Candidate['judge'] = async () => ({});
  if (subject.point) return [{ point: subject.point, judge: free }];
  if (!element) return spotsIn(subject.area ?? window.bounds).map((point) => ({ point, judge: free }));

  if (subject.scrolled && BROWSERS.includes(subject.toolkit)) {
    await atRest(scene, subject, () => true, GLIDE_STILL_MS);
    subject.scrolled = false;
    scene.forgetLook();
  }
  const root = await (await scene.look()).layout(window, element.id);
  const placed = place(root, element.id) ?? {
    element: { ...(await inspectAgain(scene, subject)), children: [] },
    ancestors: subject.ancestors,
  };
  const { bounds } = placed.element;
  if (!bounds || is(placed.element, 'offscreen')) return [];
  const view = inPopup(subject) ? bounds : viewThrough(window, clippersOf({ ...subject, ancestors: placed.ancestors }));
  if (!isInView(placed.element, view)) return [];
  const at = async (point: Point): Promise<Element[]> => {
    const path = pathAt(root, point);
    // The system's own answer is worth its cost where a click could hit the person's work, or something else.
    return delivery === 'real' || isContested(path, point) ? scene.eyes.platform.tree.at(window, point) : path;
  };
  return spotsOn(placed.element, view).map((point) => ({
    point,
    async judge() {
      const chain = await at(point);
      return { obstacle: obstruction(placed, chain), beside: isBeside(placed.element, chain) };
    },
  }));
}

/** Bars that stay in place lie along a page's edges. Scrolls the subject to its middle, and tells whether it moved. */
async function scrollToMiddle(scene: Scene, subject: Subject): Promise<boolean> {
  const { window, element, toolkit, ancestors } = subject;
  const page = ancestors.findLast(({ role }) => role === 'document');
  if (!page || !BROWSERS.includes(toolkit)) return false;
  const { tree } = scene.eyes.platform;
  const [{ bounds }, { bounds: view }] = await Promise.all([
    inspectAgain(scene, subject),
    tree.inspect(window, page.id),
  ]);
  if (!bounds || !view || Math.abs(centreOf(bounds).y - centreOf(view).y) < view.height / 6) return false;
  const corner = { x: bounds.x, y: centreOf(view).y - bounds.height / 2 };
  await tree.scrollIntoView(window, element!.id, corner).catch(ignoring('unsupported'));
  subject.scrolled = (await atRest(scene, subject, (now) => now.bounds?.y !== bounds.y)) !== undefined;
  return subject.scrolled;
}

/** A point at which the pointer reaches the subject and nothing else. */
export async function pointOn(scene: Scene, subject: Subject, delivery: Delivery): Promise<Point> {
  let cause: string | undefined;
  let scrolled = false;
  const attempt = async (): Promise<Point | undefined> => {
    let spots = await candidates(scene, subject, delivery);
    if (spots.length === 0 && (await bringIntoView(scene, subject))) spots = await candidates(scene, subject, delivery);
    let underWindow = false;
    let secondBest: Point | undefined;
    for (const { point, judge } of spots) {
      const covered = delivery === 'real' && (await isUnderAnotherWindow(scene, subject.window, point));
      underWindow ||= covered;
      const { obstacle, beside = false } = covered ? { obstacle: 'another window' } : await judge();
      if (obstacle) cause ??= `is covered by ${obstacle} at ${formatPoint(point)}`;
      else if (beside) secondBest ??= point;
      else return point;
    }
    if (secondBest) return secondBest;
    scene.forgetLook();
    if (spots.length === 0 || underWindow || scrolled) return undefined;
    scrolled = true;
    return (await scrollToMiddle(scene, subject)) ? attempt() : undefined;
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
  // Pages often hide a checkbox where no scrolling shows it, and draw their own.
  const isOutOfSight =
    pressable &&
    BROWSERS.includes(subject.toolkit) &&
    CHECKABLE_ROLES.has(element!.role) &&
    (isStandIn(element!) || (is(element!, 'offscreen') && scene.mode !== 'foreground'));
  if (!isOutOfSight)
    await reveal(scene, subject).catch((error: unknown) => {
      if (!pressable || !hasCode(error, 'unsupported', 'not_actionable')) throw error;
    });
  await untilHeeded(subject, scene.signal);
  await scene.via(plain ? 'press' : 'pointer', subject, {
    accessibility:
      (pressable || selectable) &&
      ((tree) => (pressable ? tree.perform(window, element!.id, 'press') : tree.select(window, element!.id, true))),
    input: !isOutOfSight && (async (hands, delivery) => hands.click(await pointOn(scene, subject, delivery), options)),
  });
}
