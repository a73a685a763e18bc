// From a target to something that can be acted on.
import { flatten, is, type Element, type ElementDetails } from '../model/element.ts';
import { DeskhandError, ignoring } from '../model/errors.ts';
import { formatPoint, type Point, type Rect } from '../model/geometry.ts';
import { quote } from '../model/quote.ts';
import { describeElement, type Match } from '../model/results.ts';
import { CONTROL_ROLES, STATIC_TEXT_ROLES, type Role } from '../model/roles.ts';
import type { SystemWindow, Toolkit } from '../model/window.ts';
import type { Aim } from '../perceive/eyes.ts';
import { matchOf, type Found, type FoundElement } from '../perceive/found.ts';
import { locate } from '../perceive/locate.ts';
import type { Look } from '../perceive/look.ts';
import { labelOf } from '../perceive/matching.ts';
import { ambiguous, notFound } from '../perceive/misses.ts';
import { NotYet } from '../perceive/patience.ts';
import { bareText, parseTarget } from '../perceive/target.ts';
import { blockerOf } from '../perceive/viewpoint.ts';
import { ocrIsDue } from '../perceive/wait.ts';
import { DESKTOP } from './actor.ts';
import { promptOver } from './prompts.ts';
import type { Scene } from './scene.ts';

/** Lists that scroll reuse these for other data, so the same element may no longer be the same thing. */
const REUSED_ROLES: ReadonlySet<Role> = new Set([
  'row',
  'listitem',
  'treeitem',
  'option',
  'cell',
  ...STATIC_TEXT_ROLES,
]);

export interface Subject {
  window: SystemWindow;
  toolkit: Toolkit;
  /** As a reply names it. */
  label: string;
  match?: Match;
  element?: ElementDetails;
  /** The nearest first. */
  ancestors: Element[];
  /** Where it is, if it was found in pixels. */
  area?: Rect;
  /** The very point that was asked for. */
  point?: Point;
  /** It has just been scrolled to, and may still be moving. */
  scrolled?: boolean;
}

export interface Needs {
  /** Keys must not go to a window that is merely in front. */
  keyboard?: boolean;
  /** Hovering and scrolling work on what is disabled, too. */
  evenDisabled?: boolean;
}

function refuseAssumedWindow(look: Look, query: string | undefined): void {
  if (query !== undefined || look.eyes.viewpoint.isSet) return;
  throw new DeskhandError(
    'invalid',
    'no window has been worked in yet, and keys never go to whatever is in front. Give window or a ref.',
  );
}

/** A click on a panel or the desktop may leave the keyboard where it was, which is often the agent's own terminal. */
function refuseNoWindow({ window, label }: Subject): void {
  if (window !== DESKTOP) return;
  throw new DeskhandError(
    'not_actionable',
    `${label} is in no window, and keys never go to whatever has the focus. Give a target in a window.`,
  );
}

export async function subjectOf(look: Look, found: Found): Promise<Subject> {
  if (found.source === 'point') {
    const { window = DESKTOP, point } = found;
    const toolkit = window === DESKTOP ? 'unknown' : (await look.tree(window)).toolkit;
    return {
      window,
      toolkit,
      point,
      ancestors: [],
      label: `${formatPoint(point)}${window === DESKTOP ? '' : ` in ${look.name(window)}`}`,
    };
  }
  const { window } = found;
  const match = matchOf(look.eyes, found);
  const inSheet = found.source === 'tree' && found.ancestors[0]?.sheet;
  const label = describeElement({
    role: match.role,
    name: match.name,
    ref: inSheet ? undefined : match.ref,
    states: [],
  });
  if (found.source !== 'tree') {
    return {
      window,
      toolkit: (await look.tree(window)).toolkit,
      match,
      area: found.bounds,
      ancestors: [],
      label: `${label} by ${found.source}`,
    };
  }
  const { toolkit, ancestors, point } = found;
  const element = await look.eyes.platform.tree.inspect(window, found.element.id);
  return {
    window,
    toolkit,
    element,
    ancestors,
    point,
    match: { ...match, bounds: element.bounds },
    label: point ? `${label} at ${formatPoint(point)}` : label,
  };
}

function refuseReused(ref: string, reported: string, { element, ancestors }: FoundElement): void {
  const now = labelOf(element);
  if (!REUSED_ROLES.has(element.role) || ancestors[0]?.sheet || is(element, 'editable') || !now) return;
  if (now === reported || flatten(element).some(({ name }) => name === reported)) return;
  throw new DeskhandError(
    'stale',
    `${ref} was ${quote(reported, 60)} and now shows ${quote(now, 60)}. Take a new snapshot.`,
  );
}

/** A button in a row that has been reused now acts on other data, though its own name is the same. */
function refuseInReusedRow({ eyes }: Scene, ref: string, found: FoundElement): void {
  const depth = found.ancestors.findIndex(({ role }) => role === 'row' || role === 'listitem');
  const row = found.ancestors[depth];
  if (!row || !CONTROL_ROLES.has(found.element.role)) return;
  const reported = eyes.sightings.names.get(
    eyes.refs.refFor({ source: 'tree', window: found.window.handle, id: row.id }),
  );
  if (reported)
    refuseReused(`the row of ${ref}`, reported, {
      ...found,
      element: row,
      ancestors: found.ancestors.slice(depth + 1),
    });
}

async function obstacle(look: Look, subject: Subject, needs: Needs): Promise<string | undefined> {
  const blocker = blockerOf(subject.window, look.windows);
  if (blocker) return `waits behind ${look.name(blocker)}. Answer that first`;
  if (!subject.element || subject.point) return undefined;
  const prompt = await promptOver(look, subject);
  if (prompt) return `waits behind ${describeElement({ ...prompt, states: [] })}. Answer that first`;
  if (is(subject.element, 'hidden')) return 'is not showing. Open the menu, list or tab that holds it';
  const disabled = is(subject.element, 'disabled') && !STATIC_TEXT_ROLES.has(subject.element.role);
  return disabled && !needs.evenDisabled ? 'is disabled' : undefined;
}

/** Waits until the target means exactly one thing and that thing can be acted on. */
export function aimAt(scene: Scene, aim: Aim & { target: string }, needs: Needs = {}): Promise<Subject> {
  const target = parseTarget(aim.target);
  const ref = target.kind === 'elements' ? target.ref : undefined;
  const reported =
    ref && target.kind === 'elements' && target.steps.length === 0 ? scene.eyes.sightings.names.get(ref) : undefined;

  return scene.prepare(async (look, waitedMs) => {
    if (!ref && target.kind !== 'point') {
      if (needs.keyboard) refuseAssumedWindow(look, aim.window);
      await scene.attend(look.choose(aim.window).family[0]);
    }
    const ocr = !!bareText(target) && (await ocrIsDue(look, aim.window, waitedMs, scene.timeoutMs));
    const all = await locate(look, target, { window: aim.window, acting: true, ocr });
    const [found] = all;
    if (!found) return new NotYet(() => notFound(look, aim));
    if (all.length > 1) throw await ambiguous(look, aim.target, all);
    if (reported && found.source === 'tree') refuseReused(ref!, reported, found);
    if (reported !== undefined && found.source === 'tree') refuseInReusedRow(scene, ref!, found);
    if (target.kind === 'point')
      await scene.eyes.sightings.confirm(look, target.point, found, aim.window !== undefined);
    // An element found by name may be replaced by another just like it.
    const subject = await subjectOf(look, found).catch(ref ? undefined : ignoring('stale'));
    if (!subject) return new NotYet(() => notFound(look, aim));
    await scene.attend(subject.window);
    if (needs.keyboard) refuseNoWindow(subject);
    const hindrance = await obstacle(look, subject, needs);
    return hindrance
      ? new NotYet(() => new DeskhandError('not_actionable', `${subject.label} ${hindrance}.`))
      : subject;
  });
}

/** The window as a whole, or its dialog. */
export function aimAtWindow(scene: Scene, query: string | undefined, needs: Needs = {}): Promise<Subject> {
  return scene.prepare(async (look) => {
    if (needs.keyboard) refuseAssumedWindow(look, query);
    const [window] = look.choose(query).family;
    await scene.attend(window);
    return { window, toolkit: (await look.tree(window)).toolkit, ancestors: [], label: look.name(window) };
  });
}

export function inspectAgain(scene: Scene, { window, element }: Subject): Promise<ElementDetails> {
  return scene.eyes.platform.tree.inspect(window, element!.id);
}
