import type { Element, ElementDetails, ElementId } from '../../../model/element.ts';
import type { Environment } from '../../../model/environment.ts';
import { DeskhandError } from '../../../model/errors.ts';
import type { Point } from '../../../model/geometry.ts';
import { isContested, pathAt } from '../../../model/hit-test.ts';
import type { SystemWindow } from '../../../model/window.ts';
import type { Check, Unsubscribe } from '../../platform.ts';
import type { ReadOptions, Tree, TreeReading } from '../../tree.ts';
import { DbusError, Reopening } from '../dbus.ts';
import * as actions from './actions.ts';
import { Bus, unreachable } from './bus.ts';
import { type AccessibleWindow, type Frame, Frames, listWindows } from './frames.ts';
import { gone } from './gone.ts';
import type { Node } from './node.ts';
import { isPage } from './page.ts';
import { followGlide, pathOnTop, pointFor } from './page-hit.ts';
import { type Attempt, conclude, whenReady, readWindow, withoutTree } from './reading.ts';
import type { Screen } from './screen.ts';
import { addressAt, readCell } from './sheet.ts';
import { Switch } from './switch.ts';
import { actorOf, readTarget, resolve, scrollersOf, textOf } from './targets.ts';
import { Walk } from './walk.ts';

export class AtspiTree implements Tree {
  readonly #session: () => Promise<Environment>;
  readonly #bus: Reopening<Bus>;
  readonly #frames: Frames;
  readonly #switch = new Switch();

  constructor(session: () => Promise<Environment>, screen: Screen) {
    this.#session = session;
    this.#bus = new Reopening(async () => Bus.open(await session()));
    this.#frames = new Frames(screen);
  }

  read(window: SystemWindow, options: ReadOptions): Promise<TreeReading> {
    return this.#using(async (bus) => {
      const frame = await this.#frames.find(bus, window, options.signal);
      if (!frame) {
        if (options.root && options.root !== withoutTree(window).root.id) throw gone();
        return withoutTree(window);
      }
      const read = async (): Promise<Attempt> => {
        const walk = new Walk(frame.space, options);
        if (!options.root || options.root === frame.top.at.id)
          return { walk, root: await readWindow(walk, frame, window) };
        const target = await resolve(bus, options.root);
        const [root, ancestors] = await Promise.all([readTarget(walk, target), scrollersOf(walk, target)]);
        return { walk, root, ancestors };
      };
      return conclude(await whenReady(frame, read), frame, window);
    });
  }

  inspect(window: SystemWindow, id: ElementId): Promise<ElementDetails> {
    return this.#using(async (bus) => {
      if (id === `window${window.handle}`) return { ...withoutTree(window).root, actions: [], abilities: [] };
      const [frame, target] = await Promise.all([this.#frame(bus, window), resolve(bus, id)]);
      await followGlide(target.node);
      const walk = new Walk(frame.space, { reach: 'hidden', bounds: true });
      const [{ children: _, unread: __, ...element }, capabilities] = await Promise.all([
        target.part ? readTarget(walk, target) : walk.describe(target.node),
        actorOf(target).then(actions.capabilitiesOf),
      ]);
      return { ...element, ...capabilities };
    });
  }

  async at(window: SystemWindow, point: Point): Promise<Element[]> {
    const { root } = await this.read(window, { reach: 'screen', bounds: true });
    if (root.children.length === 0) return [];
    const path = pathAt(root, point);
    const page = isContested(path, point) ? path.findLast(({ role }) => role === 'document') : undefined;
    const judge = path[0]!.sheet ? path[0] : page;
    if (!judge) return path;
    return this.#using(async (bus) => {
      const [{ space }, { node }] = await Promise.all([this.#frame(bus, window), resolve(bus, judge.id)]);
      if (!judge.sheet) {
        const top = isPage(node) ? await pathOnTop(root, node, space, point) : undefined;
        // Firefox has no elements for text, and names what holds it.
        return !top || (path[0]!.role === 'text' && top[0] === path[1]) ? path : top;
      }
      const address = await addressAt(node.at, space.toToolkit(point, node.shift));
      return address ? [await this.cell(window, node.at.id, address.row, address.column), ...path] : path;
    });
  }

  cell(window: SystemWindow, sheet: ElementId, row: number, column: number): Promise<Element> {
    return this.#using(async (bus) => {
      const [frame, { node }] = await Promise.all([this.#frame(bus, window), resolve(bus, sheet)]);
      return readCell(new Walk(frame.space, { reach: 'document', bounds: true }), node, { row, column });
    });
  }

  text(_window: SystemWindow, id: ElementId): Promise<string | undefined> {
    return this.#using(async (bus) => textOf(await resolve(bus, id)));
  }

  watch(window: SystemWindow, listener: () => void): Promise<Unsubscribe> {
    return this.#using(async (bus) => {
      const frame = await this.#frames.find(bus, window);
      return frame ? bus.changes.watch(frame.top.at.app, listener) : () => {};
    });
  }

  perform(_window: SystemWindow, id: ElementId, action: string): Promise<void> {
    return this.#acting(id, (node) => actions.perform(node, action));
  }

  setText(_window: SystemWindow, id: ElementId, text: string): Promise<void> {
    return this.#acting(id, (node) => actions.setText(node, text));
  }

  insertText(_window: SystemWindow, id: ElementId, text: string): Promise<void> {
    return this.#acting(id, (node) => actions.insertText(node, text));
  }

  setNumber(_window: SystemWindow, id: ElementId, value: number): Promise<void> {
    return this.#acting(id, (node) => actions.setNumber(node, value));
  }

  select(_window: SystemWindow, id: ElementId, selected: boolean): Promise<void> {
    return this.#acting(id, (node) => actions.select(node, selected));
  }

  focus(_window: SystemWindow, id: ElementId): Promise<void> {
    return this.#acting(id, actions.focus);
  }

  async scrollIntoView(window: SystemWindow, id: ElementId, corner?: Point): Promise<void> {
    if (!corner) return this.#acting(id, actions.scrollIntoView);
    const { space } = await this.#using((bus) => this.#frame(bus, window));
    return this.#acting(id, (node) => actions.scrollToPoint(node, pointFor(node, space, corner)));
  }

  /** Call it before starting an app. */
  async enable(): Promise<void> {
    await this.#switch.turnOnForAWhile(await this.#session());
  }

  /** Every app's windows as the apps know them, for a session with no list of its own. Frozen apps are left out. */
  windows(): Promise<AccessibleWindow[]> {
    return this.#using(listWindows);
  }

  async check(): Promise<Check> {
    const apps = await this.#using((bus) => bus.registered());
    return { name: 'accessibility', status: 'ok', detail: `${apps.length} apps on the accessibility bus` };
  }

  async close(): Promise<void> {
    await Promise.all([this.#bus.close((bus) => bus.handOverActions()), this.#switch.restore()]);
  }

  async #frame(bus: Bus, window: SystemWindow): Promise<Frame> {
    const frame = await this.#frames.find(bus, window);
    if (!frame) throw gone();
    return frame;
  }

  #acting<T>(id: ElementId, work: (node: Node) => Promise<T>): Promise<T> {
    return this.#using(async (bus) =>
      work(await actorOf(await resolve(bus, id))).catch((error: unknown) => {
        // Not `unsupported`, even if it is the bus that has gone: that would have the action repeated by another route.
        throw error instanceof DbusError ? gone(error) : error;
      }),
    );
  }

  async #using<T>(work: (bus: Bus) => Promise<T>): Promise<T> {
    const bus = await this.#bus.get();
    try {
      return await work(bus);
    } catch (error) {
      if (error instanceof DeskhandError || !(error instanceof DbusError)) throw error;
      throw bus.closed ? unreachable(error) : gone(error);
    }
  }
}
