import { flatten } from '../../model/element.ts';
import { DeskhandError } from '../../model/errors.ts';
import { centreOf, clamp, intersection, type Point } from '../../model/geometry.ts';
import type { Direction } from '../../model/input.ts';
import { sleep } from '../../model/time.ts';
import { DEFAULTS } from '../../model/vocabulary.ts';
import { diffLooks } from '../../perceive/diff.ts';
import type { Aim } from '../../perceive/eyes.ts';
import { locate } from '../../perceive/locate.ts';
import { Look } from '../../perceive/look.ts';
import { ambiguous, notFound } from '../../perceive/misses.ts';
import { parseTarget } from '../../perceive/target.ts';
import type { Delivery } from '../../platform/input.ts';
import type { Deed } from '../path.ts';
import { pointOn } from '../pointing.ts';
import { reveal, SCROLLING_ROLES } from '../reveal.ts';
import type { Scene } from '../scene.ts';
import { aimAt, aimAtWindow, subjectOf, type Subject } from '../subject.ts';

const FRAME_MS = 17;
const SEARCH_NOTCHES = 3;
/** The most that a notch moves, in points. */
const NOTCH = 120;
/** A view of about one notch must be looked at where each notch ends, and a browser tells of its way there in batches. */
const SHORT_VIEW_QUIET_MS = 200;
const SEARCH_MS = 20_000;
/** How long the content may take to move before the end is taken to be reached. */
const STANDSTILL_MS = 400;

export interface ScrollOptions {
  direction?: Direction;
  /** In notches of the wheel. */
  amount?: number;
  /** A target to scroll until it shows. */
  to?: string;
}

/** The middle of the largest thing in the window that scrolls. */
async function mainView(scene: Scene, { window }: Subject): Promise<Point | undefined> {
  const scrollers = flatten((await scene.before!.tree(window)).root).filter(
    ({ role, states }) => SCROLLING_ROLES.has(role) || states.includes('multiline'),
  );
  const details = await Promise.all(
    scrollers.slice(0, 20).map(({ id }) => scene.eyes.platform.tree.inspect(window, id)),
  );
  const views = details.flatMap(({ bounds }) => (bounds && intersection(bounds, window.bounds)) ?? []);
  const [largest] = views.toSorted((a, b) => b.width * b.height - a.width * a.height);
  return largest && centreOf(largest);
}

/** A point on what shows of an element. On a page, its own bounds may reach far beyond the box that scrolls it. */
async function showingPart(scene: Scene, { window, element, point }: Subject): Promise<Point | undefined> {
  if (!element || point) return point;
  const { root } = await scene.eyes.platform.tree.read(window, { reach: 'screen', root: element.id, bounds: true });
  const leaves = flatten(root).flatMap(
    ({ children, bounds }) => (children.length === 0 && bounds && intersection(bounds, window.bounds)) || [],
  );
  return leaves.length > 1 ? centreOf(leaves[leaves.length >> 1]!) : undefined;
}

/** Returns a function that turns the wheel over the subject, at a point that is found once. */
function wheelOver(
  scene: Scene,
  subject: Subject,
  whole: boolean,
): (direction: Direction, notches: number) => Promise<unknown> {
  let point: Point | undefined;
  const spot = async (delivery: Delivery): Promise<Point> =>
    pointOn(scene, { ...subject, point: await (whole ? mainView : showingPart)(scene, subject) }, delivery);
  return (direction, notches) =>
    scene.via('pointer', subject, {
      async input(hands, delivery) {
        point ??= await spot(delivery);
        // Chromium joins the notches of one frame, and then scrolls by no more than the view's own height.
        const portion = subject.toolkit === 'chromium' ? 1 : notches;
        for (let turned = 0; turned < notches; turned += portion) {
          if (turned > 0) await hands.flush().then(() => sleep(FRAME_MS, scene.signal));
          await hands.scroll(point, direction, portion);
        }
        await hands.flush();
      },
    });
}

/** A look at the window once its content has moved, or undefined at the end of it. */
async function afterMoving(scene: Scene, earlier: Look, quietMs: number): Promise<Look | undefined> {
  const deadline = performance.now() + STANDSTILL_MS;
  do {
    await scene.stirrings.next(40, scene.signal);
    await scene.stirrings.calm(quietMs, quietMs * 8, scene.signal);
    const look = await Look.take(scene.eyes, scene.signal);
    if ((await diffLooks(earlier, look, scene.worked)).length > 0) return look;
  } while (performance.now() < deadline);
  return undefined;
}

/** Lists that load as they scroll, and windows without a tree, do not tell of what is out of view. */
async function search(scene: Scene, subject: Subject, aim: Aim, to: string, direction: Direction): Promise<Subject> {
  const wheel = wheelOver(scene, subject, aim.target === undefined);
  const target = parseTarget(to);
  const ocr = (await scene.before!.blindSpot(subject.window)) !== undefined;
  // A step longer than the view would pass over rows that exist only while they show.
  const { height } = subject.element?.bounds ?? subject.window.bounds;
  const notches = clamp(Math.floor(height / NOTCH), 1, SEARCH_NOTCHES);
  const deadline = performance.now() + SEARCH_MS;
  for (let look = scene.before!; ;) {
    const found = await locate(look, target, { acting: true, ocr });
    if (found.length > 1) throw await ambiguous(look, to, found);
    if (found[0]) return subjectOf(look, found[0]);
    const late = performance.now() > deadline;
    if (!late) await wheel(direction, notches);
    const next = late ? undefined : await afterMoving(scene, look, height < 2 * NOTCH ? SHORT_VIEW_QUIET_MS : 25);
    if (!next) {
      const { reason } = await notFound(look, { target: to });
      throw new DeskhandError(
        'not_found',
        `after scrolling ${direction} ${late ? `for ${SEARCH_MS / 1000} s` : 'to the end'}, there is ${reason}`,
      );
    }
    look = next;
  }
}

export async function scroll(
  scene: Scene,
  aim: Aim,
  { direction, amount = DEFAULTS.scrollNotches, to }: ScrollOptions,
): Promise<Deed> {
  const { window, target } = aim;
  if (direction === undefined && to === undefined && target === undefined)
    throw new DeskhandError('invalid', 'give a direction, or a target to scroll to.');
  const goal = to === undefined ? undefined : parseTarget(to);
  const byRef = goal?.kind === 'elements' && goal.ref !== undefined;
  const named = byRef ? to : target;
  let subject =
    named === undefined
      ? await aimAtWindow(scene, window)
      : await aimAt(scene, { window, target: named }, { evenDisabled: true });

  if (to === undefined && direction !== undefined) {
    await reveal(scene, subject);
    await wheelOver(scene, subject, target === undefined)(direction, amount);
    return {
      summary: `scrolled ${direction} ${amount} in ${subject.label}`,
      subject,
      scrolled: true,
      expect: { gliding: true },
    };
  }
  if (to !== undefined && !byRef) subject = await search(scene, subject, aim, to, direction ?? 'down');
  const moved = (await reveal(scene, subject)) || scene.route !== undefined;
  return {
    summary: moved ? `scrolled to ${subject.label}` : `${subject.label} shows already`,
    subject,
    scrolled: true,
    outcome: 'confirmed',
  };
}
