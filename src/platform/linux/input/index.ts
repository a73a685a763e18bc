import { DeskhandError } from '../../../model/errors.ts';
import type { Point } from '../../../model/geometry.ts';
import type { SystemWindow, Toolkit } from '../../../model/window.ts';
import type { Delivery, Hands, Input, ObservedInput, StopObserving } from '../../input.ts';
import { isManagedByMutter } from '../windows/clients.ts';
import type { XConnection } from '../x11/connection.ts';
import { perConnection, XDisplay } from '../x11/display.ts';
import { createHiddenWindow } from '../x11/helper-window.ts';
import { AimedRoute } from './aimed.ts';
import { Background } from './background.ts';
import { guard } from './guard.ts';
import { X11Hands } from './hands.ts';
import { watchIdle } from './idle.ts';
import { inputMethodActive } from './input-method.ts';
import { Journal } from './journal.ts';
import { observe } from './observe.ts';
import { RealRoute } from './real.ts';
import type { Rig, Route } from './route.ts';
import { Wire } from './wire.ts';

/** Mutter 43 aborts some time after a second pointer has come and gone, and takes the person's desktop with it. */
const NOT_UNDER_MUTTER = 'GNOME cannot take a second pointer and keyboard. Use --sandbox to work unseen.';

async function makeRig(x: XConnection): Promise<Rig> {
  const wire = await Wire.on(x);
  const hidden = createHiddenWindow(x);
  return { wire, hidden, journal: await Journal.open(wire, hidden) };
}

export class X11Input implements Input {
  /** A connection of its own, because it holds the server and changes which devices its requests mean. */
  readonly #display: XDisplay;
  readonly #inUse = new Set<Hands>();
  readonly #wire = perConnection((x) => Wire.on(x));
  readonly #idle = perConnection(async (x) => watchIdle(await this.#wire(x)));
  readonly #rig = perConnection(async (x) => {
    // Listening starts before our first input, which the server's own idle time would count.
    await this.#idle(x);
    return makeRig(x);
  });
  readonly #background = perConnection(async (x) => (this.#lastBackground = new Background(await this.#rig(x))));
  readonly #isMutter = perConnection(isManagedByMutter);
  #lastBackground: Background | undefined;

  constructor(display: XDisplay) {
    this.#display = new XDisplay(async () => (await display.connection()).env);
  }

  async hands(delivery: Delivery, window: SystemWindow | undefined, toolkit: Toolkit): Promise<Hands> {
    const rig = await this.#rig(await this.#display.connection());
    if (delivery === 'real') {
      this.#lastBackground?.standBack();
      return this.#lend(rig, new RealRoute(rig, window), window);
    }
    if (!window) throw new DeskhandError('unsupported', 'background input needs a window. Name one.');
    if (await this.#isMutter(rig.wire.x)) throw new DeskhandError('unsupported', NOT_UNDER_MUTTER);
    const background = await this.#background(rig.wire.x);
    const route = new AimedRoute(rig, await background.enter(), window, toolkit);
    const hands = this.#lend(rig, route, window, () => background.leave());
    try {
      await rig.wire.atomically(() => route.engage());
      // Clicked before it has taken in the focus, Qt asks the window manager for the person's.
      if (toolkit === 'qt') await hands.flush();
    } catch (error) {
      await hands.release();
      throw error;
    }
    return hands;
  }

  #lend(rig: Rig, route: Route, window: SystemWindow | undefined, onRelease?: () => void): Hands {
    const hands = new X11Hands(rig, route, window?.handle, () => {
      this.#inUse.delete(hands);
      onRelease?.();
    });
    this.#inUse.add(hands);
    return hands;
  }

  async pointer(): Promise<Point> {
    const x = await this.#display.connection();
    const [{ rootX, rootY }, origin] = await Promise.all([x.call('QueryPointer', x.root), x.origin()]);
    return { x: rootX - origin.x, y: rootY - origin.y };
  }

  async idleMs(): Promise<number> {
    return (await this.#idle(await this.#display.connection()))();
  }

  async inputMethodActive(): Promise<boolean> {
    return inputMethodActive(await this.#display.connection());
  }

  async guard(onEscape: () => void, limitMs: number): Promise<() => Promise<void>> {
    const x = await this.#display.connection();
    await this.#idle(x);
    return guard(await this.#wire(x), onEscape, limitMs);
  }

  async observe(listener: (event: ObservedInput) => void): Promise<StopObserving> {
    const x = await this.#display.connection();
    await this.#idle(x);
    return observe(await this.#wire(x), listener);
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#inUse].map((hands) => hands.release()));
    await this.#lastBackground?.close();
    await this.#display.close();
  }
}
