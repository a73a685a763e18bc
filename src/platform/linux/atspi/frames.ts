// Finds the accessible top-level that stands for a window.
import QuickLRU from 'quick-lru';
import type { ElementId } from '../../../model/element.ts';
import { ignoring } from '../../../model/errors.ts';
import { intersection, type Point, type Rect } from '../../../model/geometry.ts';
import { poll } from '../../../model/time.ts';
import type { SystemWindow, WindowHandle } from '../../../model/window.ts';
import { orElse } from '../dbus.ts';
import { Accessible } from './accessible.ts';
import type { Application } from './application.ts';
import type { Bus } from './bus.ts';
import { extentsOf, type Facts, factsOf } from './node.ts';
import { ageInSeconds, loadedToolkit, mayStandFor } from './process.ts';
import { has, type NativeRole } from './protocol.ts';
import type { Screen } from './screen.ts';
import { gone } from './gone.ts';
import { Space } from './space.ts';

export interface TopLevel extends Facts {
  extents: Rect;
}

export interface Frame {
  top: TopLevel;
  space: Space;
  /** Menus and lists that have popped up over it. */
  popups: TopLevel[];
}

/** Under Wayland an app does not know where its windows are, so only the size of `bounds` holds. */
export interface AccessibleWindow extends Pick<
  SystemWindow,
  'pid' | 'title' | 'bounds' | 'kind' | 'modal' | 'focused' | 'minimized'
> {
  id: ElementId;
}

const WINDOW_ROLES = new Set<NativeRole>(['frame', 'dialog', 'alert', 'file chooser', 'color chooser', 'font chooser']);
/** An app maps its window a moment before it joins the bus, or before it lists the window there. */
const ARRIVAL_MS = 1500;
const YOUNG_SECONDS = 20;
const MOST_REMEMBERED = 1000;

function isWindow(top: Facts): boolean {
  return WINDOW_ROLES.has(top.role);
}

async function topLevelsOf(app: Application): Promise<TopLevel[]> {
  await app.ready();
  const tops = [...(await app.root.children()), ...(await unlistedMenus(app))].map((at) =>
    topLevel(at).catch(orElse([])),
  );
  return (await Promise.all(tops)).flat();
}

async function unlistedMenus(app: Application): Promise<Accessible[]> {
  const appeared = app.appeared.map((path) => new Accessible(app, path));
  const roles = await Promise.all(appeared.map((at) => at.role().catch(orElse(undefined))));
  const others = appeared.filter((_, index) => roles[index] !== 'popup menu');
  app.appeared = app.appeared.filter((path) => !others.some((other) => other.path === path));
  return appeared.filter((at) => !others.includes(at));
}

async function topLevel(at: Accessible): Promise<TopLevel> {
  const [facts, extents] = await Promise.all([factsOf(at), extentsOf({ at })]);
  return { ...facts, extents, ...((await isMenuInFrame(facts)) && { role: 'popup menu' }) };
}

/** Chromium and Electron put each open menu in a nameless frame, inside a menu bar. */
async function isMenuInFrame({ at, role, name }: Facts): Promise<boolean> {
  if (at.app.toolkit !== 'chromium' || role !== 'frame' || name !== '') return false;
  const [child] = await at.children();
  return (await child?.role()) === 'menu bar';
}

function sameTitle(top: TopLevel, window: SystemWindow): boolean {
  // Chromium adds the profile's name, and a window manager may number equal titles.
  return top.name === ''
    ? window.title === ''
    : window.title !== '' && (top.name.startsWith(window.title) || window.title.startsWith(top.name));
}

/** How unlike the window a top-level is. Decorations and shadows make for a distance of some tens. */
function distance(top: TopLevel, window: SystemWindow, origin: Point): number {
  const { bounds } = window;
  const scale = Math.max(1, Math.round(bounds.width / Math.max(1, top.extents.width)));
  const { x, y, width, height } = top.extents;
  const size = Math.abs(width * scale - bounds.width) + Math.abs(height * scale - bounds.height);
  const placed = top.at.app.toolkit !== 'gtk4';
  const position = placed ? Math.abs(x * scale - origin.x - bounds.x) + Math.abs(y * scale - origin.y - bounds.y) : 0;
  const title = top.name === window.title ? 0 : sameTitle(top, window) ? 100 : 400;
  const focus = has(top.states, 'active') === window.focused ? 0 : 1;
  return size + position + title + focus;
}

/** Beyond this a top-level is another window's: it has neither the title nor the place. */
const TOO_FAR = 600;
const NEAR = 300;

export class Frames {
  readonly #screen: Screen;
  /** The top-level last matched to each window, or null if it was waited for in vain. */
  readonly #known = new QuickLRU<WindowHandle, Accessible | null>({ maxSize: MOST_REMEMBERED });

  constructor(screen: Screen) {
    this.#screen = screen;
  }

  async find(bus: Bus, window: SystemWindow, signal?: AbortSignal): Promise<Frame | undefined> {
    const origin = await this.#screen.origin();
    const known = this.#known.get(window.handle);
    const usual = known?.app.directory === bus && known.app.pid === window.pid ? [known.app] : [];
    const search = async (): Promise<Frame | undefined> =>
      this.#match(await applicationsOf(bus, window), window, origin);
    let frame = (await this.#match(usual, window, origin)) ?? (await search());
    if (!frame && usual.length > 0 && !window.minimized && window.onScreen) throw gone();
    if (!frame && known !== null && (await mayArrive(bus, window))) frame = await poll(search, ARRIVAL_MS, signal);
    this.#known.set(window.handle, frame?.top.at ?? null);
    return frame;
  }

  async #match(apps: Application[], window: SystemWindow, origin: Point): Promise<Frame | undefined> {
    const lists = apps.map((app) => {
      const tops = topLevelsOf(app).catch(orElse([]));
      return app.pid === window.pid ? tops : tops.catch(ignoring('timeout'));
    });
    const tops = (await Promise.all(lists)).flatMap((list) => list ?? []);
    const known = this.#known.get(window.handle)?.id;
    // A dialog that the app has yet to list must not be given its owner's tree.
    const others = new Set(
      [...this.#known].flatMap(([handle, at]) => (handle === window.handle ? [] : (at?.id ?? []))),
    );
    const [best] = tops
      .filter((top) => !others.has(top.at.id) || top.name === window.title)
      .filter((top) => window.minimized || !window.onScreen || has(top.states, 'visible') || has(top.states, 'showing'))
      .map((top) => ({
        top,
        score: distance(top, window, origin) + (isWindow(top) ? 0 : 150) - (top.at.id === known ? 2 : 0),
      }))
      .filter(({ top, score }) =>
        top.at.app.pid === window.pid ? score < TOO_FAR || sameTitle(top, window) || top.at.id === known : score < NEAR,
      )
      .toSorted((a, b) => a.score - b.score);
    if (!best) return undefined;
    const { top } = best;
    const { toolkit } = top.at.app;
    // Chromium's scale may be a fraction, which only the same rectangle in both units tells.
    const bounds = (toolkit === 'chromium' && (await this.#screen.withShadow(window.handle))) || window.bounds;
    const space = new Space(toolkit, top.extents, bounds, origin, () => this.#screen.popups(window.pid));
    // A menu may be pushed off its window, as onto another monitor.
    const isOnly = !tops.some((other) => other !== top && isWindow(other) && has(other.states, 'showing'));
    const popups = tops.filter((other) => {
      if (other === top || other.at.app !== top.at.app || !has(other.states, 'showing')) return false;
      const area = space.toGlobal(other.extents);
      return !isWindow(other) && other.role !== 'tool tip' && area && (isOnly || intersection(area, window.bounds));
    });
    return { top, space, popups };
  }
}

export async function listWindows(bus: Bus): Promise<AccessibleWindow[]> {
  const lists = (await bus.registered()).map((app) => topLevelsOf(app).catch(orElse([])).catch(ignoring('timeout')));
  const tops = (await Promise.all(lists)).flatMap((list) => list ?? []);
  return tops
    .filter((top) => isWindow(top) && has(top.states, 'visible'))
    .map(({ at, name, role, states, extents }) => ({
      id: at.id,
      pid: at.app.pid,
      title: name,
      bounds: extents,
      kind: role === 'frame' ? 'window' : 'dialog',
      modal: has(states, 'modal'),
      focused: has(states, 'active'),
      minimized: has(states, 'iconified'),
    }));
}

/** The programs on the bus that may own the window. */
async function applicationsOf(bus: Bus, window: SystemWindow): Promise<Application[]> {
  const apps = await bus.registered();
  const own = apps.filter((app) => app.pid === window.pid);
  return own.length > 0 ? own : apps.filter((app) => mayStandFor(app.pid, window.pid));
}

async function mayArrive(bus: Bus, window: SystemWindow): Promise<boolean> {
  const app = (await bus.registered()).find(({ pid }) => pid === window.pid);
  // Chromium keeps the system's dialogs that it opens off the bus, and lists its own before they show.
  if (app) return !(app.toolkit === 'chromium' && window.kind === 'dialog');
  return ageInSeconds(window.pid) < YOUNG_SECONDS && loadedToolkit(window.pid) !== 'unknown';
}
