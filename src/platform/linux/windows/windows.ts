import { DeskhandError } from '../../../model/errors.ts';
import { formatRect, type Point, type Rect } from '../../../model/geometry.ts';
import { quote } from '../../../model/quote.ts';
import { poll } from '../../../model/time.ts';
import type { Display, SystemWindow, WindowHandle } from '../../../model/window.ts';
import type { Unsubscribe, Windows } from '../../platform.ts';
import type { AppCatalog } from '../apps/catalog.ts';
import type { XConnection } from '../x11/connection.ts';
import { perConnection, type XDisplay } from '../x11/display.ts';
import { clientIn, ifGone, INPUT_OUTPUT, pidOf, stackedClients } from './clients.ts';
import { isAppWindow, listWindows, requireAlive, toPixels, toPoints } from './describe.ts';
import { FocusKeeper, type Belongs } from './keep-behind.ts';
import { activate, close, minimize, moveAndResize, restore } from './manage.ts';
import { watchWindows } from './watch.ts';

const FOCUS_MS = 500;
const FOCUS_ATTEMPTS = 3;
/** X keeps positions in 16 bits. */
const MAX_PIXEL = 32_767;

export class X11Windows implements Windows {
  readonly #display: XDisplay;
  readonly #catalog: AppCatalog;
  readonly #keeper = perConnection((x) => FocusKeeper.create(x, this.#catalog));

  constructor(display: XDisplay, catalog: AppCatalog) {
    this.#display = display;
    this.#catalog = catalog;
  }

  async displays(): Promise<Display[]> {
    const x = await this.#display.connection();
    const monitors = await x.monitors();
    return Promise.all(
      monitors.map(async ({ nameAtom, bounds }, index) => ({
        id: index + 1,
        name: nameAtom ? await x.call('GetAtomName', nameAtom) : 'screen',
        main: index === 0,
        bounds: toPoints(bounds, monitors[0]!.bounds),
        // X has one space of pixels, whatever size apps draw at.
        scale: 1,
      })),
    );
  }

  async list(): Promise<SystemWindow[]> {
    return listWindows(await this.#display.connection(), this.#catalog);
  }

  async at(point: Point): Promise<{ pid: number; handle?: WindowHandle } | undefined> {
    const x = await this.#display.connection();
    const pixel = toPixels({ ...point, width: 1, height: 1 }, await x.origin());
    if (Math.min(pixel.x, pixel.y) < 0 || Math.max(pixel.x, pixel.y) > MAX_PIXEL) return undefined;
    const [{ child }, clients] = await Promise.all([
      x.call('TranslateCoordinates', x.root, x.root, pixel.x, pixel.y),
      stackedClients(x),
    ]);
    if (!child) return undefined;
    const identify = async (): Promise<{ pid: number; handle?: WindowHandle } | undefined> => {
      const [client, { klass }] = await Promise.all([clientIn(x, child), x.call('GetWindowAttributes', child)]);
      // Mutter spreads an invisible window over the bare desktop.
      if (klass !== INPUT_OUTPUT) return undefined;
      const handle = client ?? child;
      const [pid, isApp] = await Promise.all([pidOf(x, handle), isAppWindow(x, handle)]);
      return isApp && clients.includes(handle) ? { pid, handle } : { pid };
    };
    return identify().catch(ifGone);
  }

  async focus(window: SystemWindow): Promise<void> {
    const x = await this.#connectionFor(window);
    // The window manager passes the focus on to a modal dialog.
    const hasFocus = async (): Promise<boolean> => {
      const windows = await this.list();
      let holder = windows.find((each) => each.focused);
      for (let depth = 0; holder?.modal && holder.handle !== window.handle && depth < windows.length; depth++) {
        holder = windows.find((each) => each.handle === holder?.owner);
      }
      return holder?.handle === window.handle;
    };
    // An app whose dialog is closing may take the focus just after it has been given away.
    for (let attempt = 0; attempt < FOCUS_ATTEMPTS; attempt++) {
      await activate(x, window.handle);
      if (await poll(hasFocus, FOCUS_MS)) return;
    }
    throw new DeskhandError(
      'focus_lost',
      `${quote(window.title, 80)} did not get the keyboard. Close any open menu or dialog, or unlock the screen, and try again.`,
    );
  }

  async setBounds(window: SystemWindow, bounds: Rect): Promise<void> {
    const x = await this.#connectionFor(window);
    const pixels = toPixels(bounds, await x.origin());
    if (Math.min(pixels.width, pixels.height) < 1 || !Object.values(pixels).every((n) => Math.abs(n) < MAX_PIXEL / 2)) {
      throw new DeskhandError('invalid', `no window can be at ${formatRect(bounds)}. See list_displays for the room.`);
    }
    await moveAndResize(x, window.handle, pixels);
  }

  async minimize(window: SystemWindow): Promise<void> {
    await minimize(await this.#connectionFor(window), window.handle);
  }

  async restore(window: SystemWindow): Promise<void> {
    await restore(await this.#connectionFor(window), window.handle);
  }

  async close(window: SystemWindow): Promise<void> {
    await close(await this.#connectionFor(window), window.handle);
  }

  async watch(listener: () => void): Promise<Unsubscribe> {
    return watchWindows(await this.#display.connection(), listener);
  }

  async keepBehind(belongs: Belongs): Promise<() => Promise<number>> {
    return (await this.#keeper(await this.#display.connection())).hold(belongs);
  }

  async #connectionFor(window: SystemWindow): Promise<XConnection> {
    const x = await this.#display.connection();
    await requireAlive(x, window);
    return x;
  }
}
