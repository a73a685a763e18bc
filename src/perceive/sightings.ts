// What a client has been told, so that a point or a ref is refused once it has gone out of date.
import QuickLRU from 'quick-lru';
import type { Picture } from '../model/bitmap.ts';
import type { ElementId } from '../model/element.ts';
import { DeskhandError } from '../model/errors.ts';
import { contains, formatPoint, formatRect, intersection, sameRect, type Point, type Rect } from '../model/geometry.ts';
import { describeElement } from '../model/results.ts';
import { CONTROL_ROLES, SELECTABLE_ROLES } from '../model/roles.ts';
import type { SystemWindow } from '../model/window.ts';
import { Figures } from './figures.ts';
import type { Found } from './found.ts';
import type { Look } from './look.ts';
import { labelOf } from './matching.ts';
import type { OutlineNode } from './outline.ts';
import { REF_LIMIT } from './refs.ts';
import { sameWindow } from './viewpoint.ts';
import { crop, grow } from './vision/pixels.ts';

const MOST_KEPT = 300;
const MOST_DIALOGS = 8;
/** Points around a point that are compared with the screenshot. */
const PATCH_REACH = 24;
const STRONG_DIFFERENCE = 110;
const TOLERATED_SHARE = 0.004;

interface Sighting {
  window: SystemWindow;
  area: Rect;
  element?: ElementId;
  picture?: Picture;
}

export class Sightings {
  /** What each ref was called when this client last heard of it, by which a row reused for other data is told. */
  readonly names = new QuickLRU<string, string>({ maxSize: REF_LIMIT });
  readonly figures = new Figures();
  /** Each page as it was when a modal dialog came over it, by the dialog's id. */
  readonly behindDialogs = new QuickLRU<ElementId, OutlineNode>({ maxSize: MOST_DIALOGS });
  /** The latest first. */
  #sightings: Sighting[] = [];

  sawElement(window: SystemWindow, area: Rect, element: ElementId | undefined): void {
    this.#sightings = [{ window, area, element }, ...this.#sightings].slice(0, MOST_KEPT);
  }

  /** `parts` are the windows in the picture, front to back. */
  sawPicture(picture: Picture, parts: { window: SystemWindow; area: Rect }[]): void {
    const older = this.#sightings
      .filter(({ area }) => !contains(picture.bounds, area))
      .map((sighting) => ({ ...sighting, picture: undefined }));
    this.#sightings = [...parts.map((part) => ({ ...part, picture })), ...older].slice(0, MOST_KEPT);
  }

  /** The client knows of the changes that it has made itself. */
  changedByClient(window: SystemWindow): void {
    for (const sighting of this.#sightings) if (sighting.window.pid === window.pid) sighting.picture = undefined;
  }

  closedByClient(window: SystemWindow): void {
    this.#sightings = this.#sightings.filter((sighting) => !sameWindow(sighting.window, window));
  }

  windowSeenAt(point: Point): SystemWindow | undefined {
    return this.#sightings.find(({ area }) => contains(area, point))?.window;
  }

  /** Fails if what was seen at the point is no longer there. */
  async confirm(look: Look, point: Point, found: Found, named: boolean): Promise<void> {
    const relevant = this.#sightings.filter(
      ({ window }) => !named || (found.window && sameWindow(window, found.window)),
    );
    const sighting = relevant.find(({ area }) => contains(area, point));
    if (!sighting) return;
    const again = 'Look again for a current point.';
    const window = look.windows.find((other) => sameWindow(other, sighting.window));
    if (!window)
      throw new DeskhandError('stale', `${formatPoint(point)} was seen in a window that has closed. ${again}`);
    if (!sameRect(window.bounds, sighting.window.bounds)) {
      const move = `from ${formatRect(sighting.window.bounds)} to ${formatRect(window.bounds)}`;
      throw new DeskhandError(
        'geometry_changed',
        `${look.name(window)} has moved ${move} since ${formatPoint(point)} was seen. ${again}`,
      );
    }
    if (found.source !== 'tree' || !(await displaced(sighting, look, point, found))) return;
    const now = describeElement({ ...found.element, name: labelOf(found.element), states: [] });
    throw new DeskhandError(
      'stale',
      `${formatPoint(point)} has changed since it was seen: ${now} is there now. ${again}`,
    );
  }
}

/** Hover and focus shade a control a little; other content changes many pixels a lot. */
function sameShapes(a: Picture, b: Picture): boolean {
  if (a.data.length !== b.data.length) return true;
  const strong = a.data.filter((value, index) => Math.abs(value - b.data[index]!) > STRONG_DIFFERENCE);
  return strong.length < a.data.length * TOLERATED_SHARE;
}

async function displaced(
  { element, picture }: Sighting,
  look: Look,
  point: Point,
  found: Found & { source: 'tree' },
): Promise<boolean> {
  const chain = [found.element, ...found.ancestors];
  if (element)
    return !chain.some(({ id }) => id === element) && found.element.children.every(({ id }) => id !== element);
  // Canvases and videos change all the time, so only pixels that belong to a control count.
  if (!picture || !chain.some(({ role }) => CONTROL_ROLES.has(role) || SELECTABLE_ROLES.has(role))) return false;
  if (found.element.states.includes('editable')) return false;
  const now = await look.picture(found.window);
  const shared = intersection(picture.bounds, now.bounds);
  const patch = shared && intersection(grow({ ...point, width: 1, height: 1 }, PATCH_REACH), shared);
  return patch !== undefined && !sameShapes(crop(picture, patch), crop(now, patch));
}
