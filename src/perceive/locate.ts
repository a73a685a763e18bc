// One attempt to find a target. Waiting and refusing are the callers' business.
import { parseAddress } from '../model/cell.ts';
import { is, type Element, type ElementId } from '../model/element.ts';
import { resolvePath } from '../model/environment.ts';
import { DeskhandError, hasCode, ignoring } from '../model/errors.ts';
import { centreOf, contains, formatPoint, type Point } from '../model/geometry.ts';
import { describeMatch } from '../model/results.ts';
import { CONTROL_ROLES } from '../model/roles.ts';
import type { SystemWindow } from '../model/window.ts';
import type { TreeReading } from '../platform/tree.ts';
import { matchOf, type Found, type FoundElement, type FoundPixels } from './found.ts';
import type { Look } from './look.ts';
import { labelOf, matchStep, place, sieveFor, type Placed } from './matching.ts';
import type { Referent } from './refs.ts';
import { panesIn } from './sheet.ts';
import { bareText, pickNth, type Name, type Step, type Target } from './target.ts';
import { readBeyondScreen } from './unread.ts';
import { findText } from './vision/find-text.ts';

export interface LocateOptions {
  window?: string;
  /** Acting matches more strictly than looking, and reads pixels with more care. */
  acting?: boolean;
  /** Bare text is sought off screen even if it shows. */
  everywhere?: boolean;
  /** Whether bare text that the tree lacks is sought by OCR. */
  ocr?: boolean;
}

async function cellByAddress(look: Look, window: SystemWindow, step: Step): Promise<FoundElement | undefined> {
  const address = step.role === 'cell' && typeof step.name === 'string' ? parseAddress(step.name) : undefined;
  if (!address) return undefined;
  const { root, toolkit } = await look.tree(window);
  const views = await Promise.all(
    panesIn(root).map(async (sheet): Promise<FoundElement> => {
      const element = await look.eyes.platform.tree.cell(window, sheet.id, address.row, address.column);
      return { source: 'tree', window, toolkit, element, ancestors: [sheet, root] };
    }),
  );
  return views.find(({ element }) => !element.states.includes('offscreen')) ?? views[0];
}

/** The list around a match off screen, if it is too long to have been searched to its end. What shows is meant anyway. */
function partlySearchedHolder({ element, ancestors }: Placed): Element | undefined {
  return is(element, 'offscreen') ? ancestors.find(({ unread, sheet }) => unread && !sheet) : undefined;
}

function perhapsNotAlone({ eyes }: Look, found: FoundElement, { unread }: Element): DeskhandError {
  const cause = `one match was found, in a list too long to search: ${unread} more of its items may hold another.`;
  const match = describeMatch(matchOf(eyes, found));
  return new DeskhandError('ambiguous', `${cause} If this is the one, use its ref:\n${match}`);
}

async function inTree(
  look: Look,
  window: SystemWindow,
  steps: Step[],
  { acting, everywhere }: LocateOptions,
  start?: ElementId,
): Promise<FoundElement[]> {
  const last = steps.at(-1)!;
  const cell = await cellByAddress(look, window, last);
  if (cell) return matchStep(cell.element, { ...last, name: undefined }).length > 0 ? [cell] : [];

  // Bare text means what a person would see. To search a long document for its twin would cost every such call dear.
  const bySight = !everywhere && !start && steps.length === 1 && !last.role && !last.nth;
  // An action needs what shows anyway, and in most windows that is all there is.
  const screen = acting || bySight || look.hasTree(window) ? await look.tree(window) : undefined;
  const showing = bySight && matchStep(screen!.root, last).length > 0;
  let reading: TreeReading | undefined = showing ? { ...screen!, complete: true } : screen;
  let scopes = start === undefined ? undefined : new Set([start]);
  let found: FoundElement[] = [];
  let unsearched: Element | undefined;
  for (const step of steps) {
    if (!reading?.complete) {
      const root = scopes?.size === 1 ? [...scopes][0] : undefined;
      const sieve = {
        ...sieveFor(step, acting),
        matched: screen && matchStep(screen.root, step, { scopes }).length > 0,
      };
      reading = await (root
        ? look.eyes.platform.tree.read(window, { reach: 'document', root, sieve, signal: look.signal })
        : readBeyondScreen(look, window, screen, sieve));
    }
    const { toolkit } = reading;
    const matches = matchStep(reading.root, step, { scopes, partial: !acting });
    found = matches.map((match) => ({ source: 'tree', window, toolkit, ...match }));
    if (found.length === 0) break;
    unsearched ??= matches.map(partlySearchedHolder).find(Boolean);
    scopes = new Set(matches.map(({ element }) => element.id));
  }
  if (acting && unsearched && found.length === 1) throw perhapsNotAlone(look, found[0]!, unsearched);
  // A sieved tree lacks neighbours, such as the cell that names a row.
  return found.length === 1 && screen ? [{ ...found[0]!, ...place(screen.root, found[0]!.element.id) }] : found;
}

async function byOcr(look: Look, window: SystemWindow, name: Name, accurate = false): Promise<FoundPixels[]> {
  const found = findText(await look.seenText(window, accurate), name);
  const exact = found.filter((match) => match.exact);
  return (exact.length > 0 ? exact : found).map(({ text, bounds }) => ({ source: 'ocr', window, name: text, bounds }));
}

async function byImage(look: Look, window: SystemWindow, file: string): Promise<FoundPixels[]> {
  const [{ findImage }, picture] = await Promise.all([import('./vision/image-match.ts'), look.picture(window)]);
  const { matches } = await findImage(picture, resolvePath(file, look.eyes.cwd, look.eyes.env));
  return matches.map(({ bounds, score }) => ({ source: 'image', window, name: file, bounds, score }));
}

async function inWindow(
  look: Look,
  window: SystemWindow,
  target: Exclude<Target, { kind: 'point' }>,
  options: LocateOptions,
): Promise<Found[]> {
  if (target.kind === 'image') return pickNth(await byImage(look, window, target.file), target.nth);
  if (target.kind === 'ocr') return pickNth(await byOcr(look, window, target.name, options.acting), target.nth);
  return inTree(look, window, target.steps, options);
}

async function textByOcr(
  look: Look,
  window: SystemWindow,
  step: Step,
  { acting }: LocateOptions,
): Promise<FoundPixels[]> {
  if (acting) {
    // OCR would find "Delete" on a button that the tree knows as "Delete all".
    const longer = matchStep((await look.tree(window)).root, { ...step, nth: undefined }, { partial: true });
    if (longer.some(({ element }) => CONTROL_ROLES.has(element.role) && !is(element, 'editable'))) return [];
  }
  const found = await byOcr(look, window, step.name!, acting).catch(
    ignoring('unsupported', 'not_actionable', 'no_permission'),
  );
  return pickNth(found ?? [], step.nth);
}

async function pixelsAgain(
  look: Look,
  window: SystemWindow,
  ref: string,
  referent: Exclude<Referent, { source: 'tree' }>,
): Promise<FoundPixels> {
  const found =
    referent.source === 'ocr'
      ? await byOcr(look, window, referent.text, true)
      : await byImage(look, window, referent.file);
  const wasAt = centreOf({
    ...referent.area,
    x: referent.area.x + window.bounds.x,
    y: referent.area.y + window.bounds.y,
  });
  const same = found.find(({ bounds }) => contains(bounds, wasAt)) ?? (found.length === 1 ? found[0] : undefined);
  if (same) return same;
  const cause = found.length === 0 ? 'no longer shows' : `has moved, and ${found.length} places now look like it`;
  throw new DeskhandError('stale', `${ref} ${cause}. Take a new snapshot.`);
}

async function byRef(look: Look, ref: string, { acting }: LocateOptions): Promise<FoundElement | FoundPixels> {
  const { refs, viewpoint, platform } = look.eyes;
  const referent = refs.resolve(ref);
  const window = look.window(referent.window);
  if (!window) throw new DeskhandError('stale', `the window of ${ref} has closed. Use list_windows.`);
  viewpoint.workIn(window, look.windows);
  if (referent.source !== 'tree') return pixelsAgain(look, window, ref, referent);
  try {
    const screen = acting ? await look.tree(window) : undefined;
    const placed = screen && place(screen.root, referent.id);
    if (placed) return { source: 'tree', window, toolkit: screen.toolkit, ...placed };
    const {
      root,
      toolkit,
      ancestors = [],
    } = await platform.tree.read(window, {
      reach: 'screen',
      root: referent.id,
      signal: look.signal,
    });
    return { source: 'tree', window, toolkit, element: root, ancestors };
  } catch (error) {
    throw hasCode(error, 'stale')
      ? new DeskhandError('stale', `${ref} is gone from ${look.name(window)}. Take a new snapshot.`)
      : error;
  }
}

async function windowOfPoint(look: Look, point: Point, query: string | undefined): Promise<SystemWindow | undefined> {
  const { platform, sightings } = look.eyes;
  const top = await platform.windows.at(point);
  const family = query === undefined ? undefined : look.choose(query).family;
  // A menu belongs to no listed window, and may reach beyond the one that opened it.
  const popupOwner =
    top && top.handle === undefined ? (family ?? look.windows).find(({ pid }) => pid === top.pid) : undefined;
  if (family) {
    const window = popupOwner ?? family.find(({ bounds }) => contains(bounds, point));
    if (window) return window;
    throw new DeskhandError(
      'invalid',
      `${formatPoint(point)} is outside ${look.name(family[0])}. Points are global: see list_windows.`,
    );
  }
  const handle = sightings.windowSeenAt(point)?.handle;
  const seenIn = handle === undefined ? undefined : look.window(handle);
  const topmost = top?.handle === undefined ? popupOwner : look.window(top.handle);
  // A picture of a covered window gives points in that window, unless its own dialog or menu has come over them.
  const window = seenIn && topmost?.pid !== seenIn.pid ? seenIn : topmost;
  if (window || (await platform.windows.displays()).some(({ bounds }) => contains(bounds, point))) return window;
  throw new DeskhandError('invalid', `${formatPoint(point)} is on no display. See list_displays.`);
}

async function atPoint(look: Look, point: Point, options: LocateOptions): Promise<Found> {
  const window = await windowOfPoint(look, point, options.window);
  if (!window) return { source: 'point', point };
  const [chain, { toolkit }] = await Promise.all([look.eyes.platform.tree.at(window, point), look.tree(window)]);
  // The innermost element is often just the text on a control.
  const control = chain.slice(0, 3).findIndex(({ role }) => CONTROL_ROLES.has(role));
  const [element, ...ancestors] = chain.slice(
    control >= 0 ? control : Math.max(0, chain.slice(0, 3).findIndex(labelOf)),
  );
  return element ? { source: 'tree', window, toolkit, element, ancestors, point } : { source: 'point', window, point };
}

export async function locate(look: Look, target: Target, options: LocateOptions): Promise<Found[]> {
  if (target.kind === 'point') return [await atPoint(look, target.point, options)];
  if (target.kind === 'elements' && target.ref) {
    const start = await byRef(look, target.ref, options);
    if (target.steps.length === 0) return [start];
    if (start.source !== 'tree')
      throw new DeskhandError('invalid', `${target.ref} was seen in pixels, so nothing is inside it.`);
    return inTree(look, start.window, target.steps, options, start.element.id);
  }
  const { family } = look.choose(options.window);
  const text = options.ocr === false ? undefined : bareText(target);
  for (const window of family) {
    const found = await inWindow(look, window, target, options);
    if (found.length > 0) return found;
    // The words in a dialog without a tree come before the same words behind it.
    const seen =
      text && window.modal && (await look.blindSpot(window)) && (await textByOcr(look, window, text, options));
    if (seen && seen.length > 0) return seen;
  }
  return text ? textByOcr(look, family[0], text, options) : [];
}
