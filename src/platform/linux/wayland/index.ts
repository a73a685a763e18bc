// In a Wayland session the X11 parts see XWayland alone. This wrapper adds the native windows, and refuses what would
// otherwise give a blank picture or a click in the wrong place. In an X11 session it passes everything through.
import type { Point } from '../../../model/geometry.ts';
import type { Hands, Input } from '../../input.ts';
import type { Capture, Check, Clipboard, Health, Overlay, Platform, Windows } from '../../platform.ts';
import { isNative, notForNative, notOnWayland, X11_SESSION, type WaylandSession } from './session.ts';
import { WaylandWindows, type NativeSources } from './windows.ts';

type Parts = Pick<Platform, 'windows' | 'input' | 'capture' | 'clipboard' | 'overlay' | 'health'>;
type Methods = Record<string, (...args: unknown[]) => Promise<unknown>>;

export function withWayland(
  x11: Parts,
  detect: () => Promise<WaylandSession | undefined>,
  sources: NativeSources,
): Parts {
  let wayland: Parts | undefined;
  const choose = async (): Promise<Parts> => {
    if (wayland) return wayland;
    const session = await detect();
    return session ? (wayland ??= waylandParts(x11, session, sources)) : x11;
  };
  // Every method is asynchronous, so each call can wait to learn which kind of session this is.
  const forward = <K extends keyof Parts>(part: K, parts = choose): Parts[K] =>
    new Proxy(x11[part], {
      get: (target, method: string) =>
        method in target
          ? async (...args: unknown[]) => ((await parts())[part] as unknown as Methods)[method]!(...args)
          : undefined,
    });
  return {
    windows: forward('windows'),
    input: forward('input'),
    capture: forward('capture'),
    clipboard: forward('clipboard'),
    overlay: forward('overlay'),
    health: forward('health', () => choose().catch(() => x11)),
  };
}

function waylandParts(x11: Parts, session: WaylandSession, sources: NativeSources): Parts {
  const windows = new WaylandWindows(x11.windows, session, sources);
  return {
    windows,
    input: waylandInput(x11.input, session),
    capture: waylandCapture(x11.capture),
    clipboard: waylandClipboard(x11.clipboard, session, windows),
    overlay: session.isMutter ? x11.overlay : noOverlay,
    health: waylandHealth(x11.health, session),
  };
}

function waylandCapture(x11: Capture): Capture {
  return {
    region: () => Promise.reject(notOnWayland('picture the screen unasked', 'Name a window that runs under XWayland')),
    window: (window) => (isNative(window) ? Promise.reject(notForNative(window, 'picture')) : x11.window(window)),
    watch: async (window, listener) => (isNative(window) ? () => {} : x11.watch!(window, listener)),
  };
}

function waylandInput(x11: Input, { hasXWayland }: WaylandSession): Input {
  const refuse = (): Promise<never> =>
    Promise.reject(notOnWayland('send input to the desktop at large', 'Name a window that runs under XWayland'));
  const ifX11 = <T>(call: () => Promise<T>): Promise<T> => (hasXWayland ? call() : refuse());
  let lastPointer: Point | undefined;
  /** Without a window, all that is safe is putting X's pointer back where it was. */
  const homing = (hands: Hands): Hands => ({
    move: (point) => (point.x === lastPointer?.x && point.y === lastPointer.y ? hands.move(point) : refuse()),
    click: refuse,
    drag: refuse,
    scroll: refuse,
    press: refuse,
    type: refuse,
    flush: () => hands.flush(),
    release: () => hands.release(),
  });
  return {
    async hands(delivery, window, toolkit) {
      if (window && isNative(window)) throw notForNative(window, 'send keys or clicks to');
      const hands = await ifX11(() => x11.hands(delivery, window, toolkit));
      return window ? hands : homing(hands);
    },
    pointer: async () => (lastPointer = await ifX11(() => x11.pointer())),
    idleMs: () => ifX11(() => x11.idleMs()),
    inputMethodActive: async () => hasXWayland && x11.inputMethodActive(),
    guard: (onEscape, limitMs) => ifX11(() => x11.guard(onEscape, limitMs)),
    observe: () => Promise.reject(notOnWayland('watch the input to other apps', 'Write the steps by hand')),
  };
}

/** Most compositors join their clipboard to X's only while an XWayland window has the focus. */
function waylandClipboard(x11: Clipboard, { isMutter }: WaylandSession, windows: Windows): Clipboard {
  const shared = async (): Promise<Clipboard> => {
    if (isMutter || (await windows.list()).some((window) => window.focused && !isNative(window))) return x11;
    throw notOnWayland(
      'use the clipboard from the background',
      'Focus a window that runs under XWayland, use wl-copy and wl-paste',
    );
  };
  return {
    readText: async () => (await shared()).readText(),
    writeText: async (text) => (await shared()).writeText(text),
    lend: async (...loan) => (await shared()).lend(...loan),
  };
}

/** Other compositors may let an X11 overlay swallow the person's clicks. */
const noOverlay: Overlay = {
  show: () => Promise.reject(notOnWayland('draw over other windows through XWayland', 'Use speech or a notification')),
  move: async () => {},
  hide: async () => {},
};

function waylandHealth(x11: Health, { hasXWayland }: WaylandSession): Health {
  const reach = hasXWayland ? 'only windows that run under XWayland' : 'none, because Wayland runs without XWayland';
  const details: Record<string, string> = {
    display: `Wayland ${hasXWayland ? 'with' : 'without'} XWayland`,
    windows: 'native windows have their tree and its actions, but cannot be moved or kept behind',
    capture: reach,
    input: reach,
  };
  const fix = `${hasXWayland ? 'Start apps with launch_app' : 'Enable XWayland'}, ${X11_SESSION}.`;
  const limit = (check: Check): Check =>
    check.name in details && !(hasXWayland && check.status === 'failed')
      ? { name: check.name, status: 'limited', detail: details[check.name]!, fix }
      : check;
  return {
    checks: async () => (await x11.checks()).map(limit),
    requestPermissions: () => x11.requestPermissions(),
  };
}
