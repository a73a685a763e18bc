import type { Picture } from '../model/bitmap.ts';
import { flatten, type Element, type ElementId } from '../model/element.ts';
import { ignoring } from '../model/errors.ts';
import { intersection, union, type Rect } from '../model/geometry.ts';
import { nameWindow, type WindowInfo } from '../model/results.ts';
import { CONTROL_ROLES, type Role } from '../model/roles.ts';
import type { SystemWindow, WindowHandle } from '../model/window.ts';
import type { TreeReading } from '../platform/tree.ts';
import type { Eyes } from './eyes.ts';
import { descendants, outlineOf, type OutlineNode } from './outline.ts';
import type { WindowChoice } from './viewpoint.ts';
import type { SeenText } from './vision/text-reader.ts';

const PAINTED_ROLES: ReadonlySet<Role> = new Set(['canvas', 'document']);
/** A smaller canvas is a swatch or a preview, not where the app's content is. */
const BLIND_SHARE = 0.15;

/** Early GTK 4 leaves out a panel that was added later, so that its holder looks empty. */
function hollowArea({ role, children, unread, bounds }: Element, window: Rect): Rect | undefined {
  const isHollow = role === 'generic' && children.length === 0 && !unread && bounds;
  return isHollow && bounds.width * bounds.height > (window.width * window.height) / 2 ? bounds : undefined;
}

class PerWindow<T> extends Map<WindowHandle, Promise<T>> {
  once(window: SystemWindow, make: () => Promise<T>): Promise<T> {
    const made = this.get(window.handle) ?? make();
    this.set(window.handle, made);
    return made;
  }
}

/** The desktop at one moment. Each thing is read once, when first wanted; for a later moment take another look. */
export class Look {
  readonly eyes: Eyes;
  readonly windows: SystemWindow[];
  readonly signal: AbortSignal | undefined;
  readonly takenAt = performance.now();
  readonly #trees = new PerWindow<TreeReading>();
  readonly #outlines = new PerWindow<OutlineNode>();
  readonly #blindSpots = new PerWindow<Rect | undefined>();
  readonly #pictures = new PerWindow<Picture>();
  readonly #texts = new PerWindow<SeenText[]>();

  private constructor(eyes: Eyes, windows: SystemWindow[], signal: AbortSignal | undefined) {
    this.eyes = eyes;
    this.windows = windows;
    this.signal = signal;
  }

  static async take(eyes: Eyes, signal?: AbortSignal): Promise<Look> {
    signal?.throwIfAborted();
    return new Look(eyes, await eyes.platform.windows.list(), signal);
  }

  get ageMs(): number {
    return performance.now() - this.takenAt;
  }

  /** Takes over what a later look has read of windows that this one has not. */
  adopt(later: Look): void {
    for (const [handle, tree] of later.#trees) if (!this.#trees.has(handle)) this.#trees.set(handle, tree);
    for (const [handle, picture] of later.#pictures)
      if (!this.#pictures.has(handle)) this.#pictures.set(handle, picture);
  }

  choose(query: string | undefined): WindowChoice {
    return this.eyes.viewpoint.choose(query, this.windows);
  }

  window(handle: WindowHandle): SystemWindow | undefined {
    return this.windows.find((window) => window.handle === handle);
  }

  info(window: SystemWindow): WindowInfo {
    return this.eyes.viewpoint.info(window, this.windows);
  }

  name(window: SystemWindow): string {
    return nameWindow(this.info(window));
  }

  hasTree(window: SystemWindow): boolean {
    return this.#trees.has(window.handle);
  }

  hasPicture(window: SystemWindow): boolean {
    return this.#pictures.has(window.handle);
  }

  /** What shows in the window. */
  tree(window: SystemWindow): Promise<TreeReading> {
    return this.#trees.once(window, () =>
      this.eyes.platform.tree.read(window, { reach: 'screen', signal: this.signal }),
    );
  }

  /** What shows, with bounds. Some toolkits give those with every read, as the element shows. */
  async layout(window: SystemWindow, sample: ElementId): Promise<Element> {
    const known = this.hasTree(window) ? (await this.tree(window)).root : undefined;
    if (known && flatten(known).some(({ id, bounds }) => id === sample && bounds)) return known;
    return (await this.eyes.platform.tree.read(window, { reach: 'screen', bounds: true, signal: this.signal })).root;
  }

  outline(window: SystemWindow): Promise<OutlineNode> {
    return this.#outlines.once(window, async () => outlineOf((await this.tree(window)).root));
  }

  picture(window: SystemWindow): Promise<Picture> {
    return this.#pictures.once(window, () => this.eyes.platform.capture.window(window));
  }

  /** The part of the window that its tree does not tell of, so that pixels must be read there. Usually there is none. */
  blindSpot(window: SystemWindow): Promise<Rect | undefined> {
    return this.#blindSpots.once(window, async () => {
      const nodes = descendants(await this.outline(window));
      if (!nodes.some(({ role, value }) => CONTROL_ROLES.has(role) || value)) return window.bounds;
      const blanks = nodes.filter(
        ({ role, children, unread, value }) => PAINTED_ROLES.has(role) && children.length + unread === 0 && !value,
      );
      const details = await Promise.all(
        blanks.map(({ id }) => this.eyes.platform.tree.inspect(window, id).catch(ignoring('stale'))),
      );
      const areas = details.flatMap((blank) => (blank?.bounds && intersection(blank.bounds, window.bounds)) ?? []);
      const large = areas.filter(
        (area) => area.width * area.height >= window.bounds.width * window.bounds.height * BLIND_SHARE,
      );
      const { root, toolkit } = await this.tree(window);
      const hollow =
        toolkit === 'gtk4' ? flatten(root).flatMap((element) => hollowArea(element, window.bounds) ?? []) : [];
      return large.length + hollow.length > 0 ? union([...large, ...hollow]) : undefined;
    });
  }

  /** What OCR reads in the window. Acting wants it accurate; looking wants it quick. */
  seenText(window: SystemWindow, accurate = false): Promise<SeenText[]> {
    return this.#texts.once(window, async () => {
      const { textReader, ocrLanguages: languages } = this.eyes;
      return textReader.read(`window ${window.handle}`, await this.picture(window), { languages, accurate });
    });
  }
}
