import { centreOf, isEmpty, type Point, type Rect } from '../../../model/geometry.ts';
import type { Toolkit } from '../../../model/window.ts';
import { isFarAway } from './node.ts';

const NO_SHIFT: Point = { x: 0, y: 0 };

/** Converts between the coordinates of one window's toolkit and global points. */
export class Space {
  readonly #scale: number;
  readonly #offset: Point;
  readonly #popups: () => Promise<Rect[]>;

  /**
   * @param frame The window's extents as its toolkit gives them, perhaps with decorations or shadows.
   * @param bounds Where the window really is.
   * @param origin The screen pixel at the global origin.
   */
  constructor(toolkit: Toolkit, frame: Rect, bounds: Rect, origin: Point, popups: () => Promise<Rect[]>) {
    this.#popups = popups;
    const ratio = isEmpty(frame) || isEmpty(bounds) ? 1 : bounds.width / frame.width;
    const sameShape = Math.abs(frame.height * ratio - bounds.height) <= ratio + 1;
    const fractional = sameShape && toolkit !== 'gtk3' && toolkit !== 'gtk4' && toolkit !== 'libreoffice';
    const scale = (this.#scale = fractional ? ratio : Math.max(1, Math.round(ratio)));
    if (toolkit === 'gtk4' || (sameShape && Math.abs(scale - ratio) < 0.001)) {
      // What the window has beyond its frame is a border, the same on every side.
      const border = Math.max(0, (bounds.width - frame.width * scale) / 2);
      this.#offset = { x: bounds.x + border - frame.x * scale, y: bounds.y + border - frame.y * scale };
    } else {
      this.#offset = { x: -origin.x, y: -origin.y };
    }
  }

  toGlobal(extents: Rect, shift = NO_SHIFT, inPixels = false): Rect | undefined {
    const scale = inPixels ? 1 : this.#scale;
    if (isEmpty(extents) || isFarAway(extents)) return undefined;
    return {
      x: Math.round((extents.x + shift.x) * scale + this.#offset.x),
      y: Math.round((extents.y + shift.y) * scale + this.#offset.y),
      width: Math.round(extents.width * scale),
      height: Math.round(extents.height * scale),
    };
  }

  /**
   * GTK 4 places a popover at the widget that it belongs to, not where it shows. It is the popup nearest to it in
   * size, of those opened after the `nesting` popovers that it is inside.
   */
  async shiftOfPopover(extents: Rect, nesting: number): Promise<Point | undefined> {
    const claimed = this.toGlobal(extents);
    if (!claimed) return undefined;
    const excess = ({ width, height }: Rect): number =>
      Math.abs(width - claimed.width) + Math.abs(height - claimed.height);
    const [popup] = (await this.#popups()).slice(nesting).toSorted((a, b) => excess(a) - excess(b));
    if (!popup) return undefined;
    const [from, to] = [centreOf(claimed), centreOf(popup)];
    return { x: (to.x - from.x) / this.#scale, y: (to.y - from.y) / this.#scale };
  }

  toToolkit(point: Point, shift = NO_SHIFT, inPixels = false): Point {
    const scale = inPixels ? 1 : this.#scale;
    return {
      x: (point.x - this.#offset.x) / scale - shift.x,
      y: (point.y - this.#offset.y) / scale - shift.y,
    };
  }
}
