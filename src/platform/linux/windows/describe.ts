// Turns a client window's ICCCM and EWMH properties into a SystemWindow.
import { DeskhandError } from '../../../model/errors.ts';
import type { Point, Rect } from '../../../model/geometry.ts';
import { quote } from '../../../model/quote.ts';
import type { SystemWindow } from '../../../model/window.ts';
import type { AppCatalog } from '../apps/catalog.ts';
import type { XConnection } from '../x11/connection.ts';
import { perConnection } from '../x11/display.ts';
import { clientWithFocus, ifGone, pidOf, placeOf, stackedClients, VIEWABLE } from './clients.ts';

export const ALL_WORKSPACES = 0xffff_ffff;
export const ICONIC = 3;
const UNMAPPED = 0;
const BATCH = 6;
const APP_TYPES = ['NORMAL', 'DIALOG', 'UTILITY', 'TOOLBAR'];
const OTHER_TYPES = 'DESKTOP DOCK MENU SPLASH DROPDOWN_MENU POPUP_MENU TOOLTIP NOTIFICATION COMBO DND'.split(' ');

const typeNames = perConnection(async (x) => {
  const named = async (type: string): Promise<[number, string]> => [await x.atom(`_NET_WM_WINDOW_TYPE_${type}`), type];
  return new Map(await Promise.all([...APP_TYPES, ...OTHER_TYPES].map(named)));
});

/** A window lists its types in order of preference, and the first that is known counts. */
async function typeOf(x: XConnection, client: number): Promise<string> {
  const [names, types] = await Promise.all([typeNames(x), x.numbers(client, '_NET_WM_WINDOW_TYPE')]);
  return types.map((type) => names.get(type)).find(Boolean) ?? 'NORMAL';
}

export async function isAppWindow(x: XConnection, client: number): Promise<boolean> {
  return APP_TYPES.includes(await typeOf(x, client));
}

/** Whether the window is in each of the states, named without their prefix. */
export async function statesOf(x: XConnection, client: number, ...names: string[]): Promise<boolean[]> {
  const [states, ...wanted] = await Promise.all([
    x.numbers(client, '_NET_WM_STATE'),
    ...names.map((name) => x.atom(`_NET_WM_STATE_${name}`)),
  ]);
  return wanted.map((atom) => states.includes(atom));
}

export type Identity = Pick<SystemWindow, 'pid' | 'app' | 'owner'>;

export async function identityOf(x: XConnection, catalog: AppCatalog, client: number): Promise<Identity> {
  const [pid, classes, appId, [owner]] = await Promise.all([
    pidOf(x, client),
    x.text(client, 'WM_CLASS'),
    x.text(client, '_GTK_APPLICATION_ID'),
    x.numbers(client, 'WM_TRANSIENT_FOR'),
  ]);
  const [instance, windowClass] = classes?.split('\0') ?? [];
  return { pid, app: catalog.identify({ pid, instance, windowClass, appId }), owner: owner || undefined };
}

/** X gives a closed window's number to the next program that connects. */
export async function requireAlive(x: XConnection, window: SystemWindow): Promise<void> {
  const [pid, attributes] = await Promise.all([
    pidOf(x, window.handle).catch(ifGone),
    x.call('GetWindowAttributes', window.handle).catch(ifGone),
  ]);
  if (!attributes || pid !== window.pid) throw windowClosed(window);
}

export function windowClosed(window: SystemWindow): DeskhandError {
  return new DeskhandError('stale', `the window ${quote(window.title, 80)} has closed. List the windows again.`);
}

export function toPoints(pixels: Rect, origin: Point): Rect {
  return { ...pixels, x: pixels.x - origin.x, y: pixels.y - origin.y };
}

export function toPixels(points: Rect, origin: Point): Rect {
  const [x, y] = [Math.round(points.x + origin.x), Math.round(points.y + origin.y)];
  return { x, y, width: Math.round(points.width), height: Math.round(points.height) };
}

export async function listWindows(x: XConnection, catalog: AppCatalog): Promise<SystemWindow[]> {
  const [clients, origin, [workspace], { focus }] = await Promise.all([
    stackedClients(x),
    x.origin(),
    x.numbers(x.root, '_NET_CURRENT_DESKTOP'),
    x.call('GetInputFocus'),
  ]);
  const [focused, described] = await Promise.all([
    clientWithFocus(x, focus, clients),
    inBatches(clients, (client) => describe(x, catalog, client, origin, workspace).catch(ifGone)),
  ]);
  const windows = described.filter((window) => window !== undefined);
  const byHandle = new Map(windows.map((window) => [window.handle, window]));
  // Back to front, so that an owner is settled before its dialogs.
  for (const window of windows.toReversed()) {
    window.focused = window.handle === focused;
    const owner = window.owner === window.handle ? undefined : byHandle.get(window.owner ?? 0);
    if (!owner) delete window.owner;
    // Dialogs often have a class of their own: all of LibreOffice's are "soffice".
    if (owner?.pid === window.pid) window.app = owner.app;
    else if (!catalog.isInstalled(window.app) && window.pid !== 0) {
      window.app = windows.find(({ pid, app }) => pid === window.pid && catalog.isInstalled(app))?.app ?? window.app;
    }
  }
  return windows;
}

/** The x11 package looks through all pending requests at each reply, so a thousand at once are slow. */
async function inBatches<T>(clients: number[], ask: (client: number) => Promise<T>): Promise<T[]> {
  const answers: T[] = [];
  for (let start = 0; start < clients.length; start += BATCH) {
    answers.push(...(await Promise.all(clients.slice(start, start + BATCH).map(ask))));
  }
  return answers;
}

/** An app closes a window by unmapping it, and the window manager lists it for a moment longer. */
async function isWithdrawing(x: XConnection, client: number): Promise<boolean> {
  const [[state], [shaded]] = await Promise.all([x.numbers(client, 'WM_STATE'), statesOf(x, client, 'SHADED')]);
  return state !== ICONIC && !shaded;
}

async function describe(
  x: XConnection,
  catalog: AppCatalog,
  handle: number,
  origin: Point,
  currentWorkspace: number | undefined,
): Promise<SystemWindow | undefined> {
  const [identity, type, title, plainTitle, { inner }, [hidden, modal], [workspace], { mapState }] = await Promise.all([
    identityOf(x, catalog, handle),
    typeOf(x, handle),
    x.text(handle, '_NET_WM_NAME'),
    x.text(handle, 'WM_NAME'),
    placeOf(x, handle),
    statesOf(x, handle, 'HIDDEN', 'MODAL'),
    x.numbers(handle, '_NET_WM_DESKTOP'),
    x.call('GetWindowAttributes', handle),
  ]);
  if (!APP_TYPES.includes(type)) return undefined;
  const kind = type === 'DIALOG' || identity.owner ? 'dialog' : 'window';
  const role = kind === 'dialog' ? await x.text(handle, 'WM_WINDOW_ROLE') : undefined;
  const everywhere = workspace === undefined || workspace === ALL_WORKSPACES;
  const minimized = hidden || (workspace === undefined && mapState !== VIEWABLE);
  const isHere = everywhere || workspace === (currentWorkspace ?? workspace);
  if (isHere && !minimized && mapState === UNMAPPED && (await isWithdrawing(x, handle))) return undefined;
  return {
    handle,
    ...identity,
    title: title ?? plainTitle ?? '',
    bounds: toPoints(inner, origin),
    kind,
    modal: modal!,
    ...(role === 'GtkFileChooserDialog' && { choosesFiles: true }),
    focused: false,
    minimized,
    onScreen: !minimized && mapState === VIEWABLE && isHere,
    ...(!everywhere && { workspace: workspace + 1 }),
  };
}
