// Asks the window manager for changes, by EWMH. Without one, the server is told directly.
import { DeskhandError } from '../../../model/errors.ts';
import { sameRect, type Rect } from '../../../model/geometry.ts';
import { poll } from '../../../model/time.ts';
import type { XConnection } from '../x11/connection.ts';
import { serverTime, syncWindowManager } from '../x11/helper-window.ts';
import { EventMask } from '../x11/protocol.ts';
import { hasWindowManager, ifGone, placeOf, VIEWABLE } from './clients.ts';
import { ALL_WORKSPACES, ICONIC, statesOf } from './describe.ts';

/** Marks a request as a person's own wish, which window managers do not second-guess. */
export const FROM_PAGER = 2;
export const REVERT_TO_PARENT = 2;
const ABOVE = 0;
const STATIC_GRAVITY = 10;
const POSITION_AND_SIZE = 0xf00;
const WIDEST_BORDER = 10;
/** For window managers that finish a change later, after an animation or the app's repaint. */
const LAG_MS = 400;

function ask(x: XConnection, window: number, type: string, ...data: number[]): Promise<void> {
  return x.message(x.root, EventMask.SubstructureRedirect | EventMask.SubstructureNotify, window, type, data);
}

async function supports(x: XConnection, request: string): Promise<boolean> {
  const [managed, supported, atom] = await Promise.all([
    hasWindowManager(x),
    x.numbers(x.root, '_NET_SUPPORTED'),
    x.atom(request),
  ]);
  return managed && supported.includes(atom);
}

async function settle(x: XConnection, done: () => Promise<boolean>): Promise<void> {
  await syncWindowManager(x);
  await poll(done, LAG_MS);
}

async function removeStates(x: XConnection, client: number, ...names: string[]): Promise<void> {
  const [first = 0, second = 0] = await Promise.all(names.map((name) => x.atom(`_NET_WM_STATE_${name}`)));
  await ask(x, client, '_NET_WM_STATE', 0, first, second, FROM_PAGER);
}

async function isHidden(x: XConnection, client: number): Promise<boolean> {
  const [[hidden], workspace, { mapState }] = await Promise.all([
    statesOf(x, client, 'HIDDEN'),
    x.numbers(client, '_NET_WM_DESKTOP'),
    x.call('GetWindowAttributes', client),
  ]);
  return hidden || (workspace.length === 0 && mapState !== VIEWABLE);
}

export async function activate(x: XConnection, client: number): Promise<void> {
  const [managed, time, [workspace], [current]] = await Promise.all([
    hasWindowManager(x),
    serverTime(x),
    x.numbers(client, '_NET_WM_DESKTOP'),
    x.numbers(x.root, '_NET_CURRENT_DESKTOP'),
  ]);
  if (managed && workspace !== undefined && workspace !== ALL_WORKSPACES && workspace !== current) {
    await ask(x, x.root, '_NET_CURRENT_DESKTOP', workspace, time);
  }
  // Sent even if no window manager hears it, because keepBehind does.
  await ask(x, client, '_NET_ACTIVE_WINDOW', FROM_PAGER, time);
  if (managed && current !== undefined) return syncWindowManager(x);
  x.send('MapWindow', client);
  x.send('RaiseWindow', client);
  x.send('SetInputFocus', client, REVERT_TO_PARENT);
}

/** Without a change of focus. */
export async function raise(x: XConnection, client: number): Promise<void> {
  if (await supports(x, '_NET_RESTACK_WINDOW')) await ask(x, client, '_NET_RESTACK_WINDOW', FROM_PAGER, 0, ABOVE);
  else await x.call('RaiseWindow', client);
}

/** `wanted` is in root pixels, without the window's own shadow. */
export async function moveAndResize(x: XConnection, client: number, wanted: Rect): Promise<void> {
  const pinned = ['MAXIMIZED_VERT', 'MAXIMIZED_HORZ', 'FULLSCREEN'];
  const isFree = async (): Promise<boolean> => !(await statesOf(x, client, ...pinned)).includes(true);
  if (!(await isFree())) {
    const drawsShadow = await x.property(client, '_GTK_FRAME_EXTENTS');
    await Promise.all([removeStates(x, client, ...pinned.slice(0, 2)), removeStates(x, client, ...pinned.slice(2))]);
    await settle(x, isFree);
    // A maximised window has no shadow, and gets it back a moment later.
    if (drawsShadow) await poll(async () => (await x.numbers(client, '_GTK_FRAME_EXTENTS')).some(Boolean), LAG_MS);
  }
  const [{ outer, inner }, canAsk] = await Promise.all([placeOf(x, client), supports(x, '_NET_MOVERESIZE_WINDOW')]);
  if (sameRect(inner, wanted)) return;
  const next = {
    x: wanted.x + outer.x - inner.x,
    y: wanted.y + outer.y - inner.y,
    width: wanted.width + outer.width - inner.width,
    height: wanted.height + outer.height - inner.height,
  };
  const put = async (area: Rect, before: Rect): Promise<Rect> => {
    if (canAsk) {
      // With static gravity the position is the client's own, whatever frame is around it.
      const flags = STATIC_GRAVITY | POSITION_AND_SIZE | (FROM_PAGER << 12);
      await ask(x, client, '_NET_MOVERESIZE_WINDOW', flags, area.x >>> 0, area.y >>> 0, area.width, area.height);
    } else await x.call('ConfigureWindow', client, { ...area });
    let after = before;
    await settle(x, async () => !sameRect((after = (await placeOf(x, client)).inner), before));
    return after;
  };
  const got = await put(next, inner);
  // Some window managers add the border that the app once asked for, which can no longer be read.
  const border = got.x - wanted.x;
  if (border > 0 && border <= WIDEST_BORDER && border === got.y - wanted.y) {
    await put({ ...next, x: next.x - border, y: next.y - border }, got);
  }
}

export async function minimize(x: XConnection, client: number): Promise<void> {
  if (!(await hasWindowManager(x))) {
    throw new DeskhandError('unsupported', 'only a window manager can minimize, and none is running. Start one.');
  }
  await ask(x, client, 'WM_CHANGE_STATE', ICONIC);
  await settle(x, () => isHidden(x, client));
}

export async function restore(x: XConnection, client: number): Promise<void> {
  if (!(await isHidden(x, client))) return;
  // Openbox takes this, and leaves the focus alone. Others want the window mapped, as ICCCM has it.
  await removeStates(x, client, 'HIDDEN', 'SHADED');
  await syncWindowManager(x);
  if (await isHidden(x, client)) x.send('MapWindow', client);
  await settle(x, async () => !(await isHidden(x, client)));
  if (!(await isHidden(x, client))) return;
  // Mutter keeps a minimized window mapped, and brings it back only to focus it.
  const [previous] = await x.numbers(x.root, '_NET_ACTIVE_WINDOW');
  await activate(x, client);
  if (previous && previous !== client) await activate(x, previous).catch(ifGone);
  await settle(x, async () => !(await isHidden(x, client)));
}

export async function close(x: XConnection, client: number): Promise<void> {
  const [protocols, deletion, time, managed] = await Promise.all([
    x.numbers(client, 'WM_PROTOCOLS'),
    x.atom('WM_DELETE_WINDOW'),
    serverTime(x),
    hasWindowManager(x),
  ]);
  if (protocols.includes(deletion)) return x.message(client, 0, client, 'WM_PROTOCOLS', [deletion, time]);
  if (!managed) {
    throw new DeskhandError('unsupported', "this window takes no request to close. Use the app's own way to quit.");
  }
  await ask(x, client, '_NET_CLOSE_WINDOW', time, FROM_PAGER);
  await syncWindowManager(x);
}
