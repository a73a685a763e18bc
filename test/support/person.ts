// A simulated person. Their input comes from the X server's own keyboard and mouse, not from the XTEST devices.
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '../../src/model/environment.ts';
import { until } from './process.ts';
import { ORIGIN_X } from './variant.ts';
import { ask, connectX, type XWindow } from './x11.ts';

const { keySyms } = createRequire(import.meta.url)('x11');

export type Person = Awaited<ReturnType<typeof startPerson>>;

/** The server's own mouse has no wheel. */
type MouseButton = 1 | 2 | 3;

/** XInput 1 events, counted from the extension's first. */
const DEVICE_EVENT = { valuator: 0, keyDown: 1, keyUp: 2, buttonDown: 3, buttonUp: 4, motion: 5 };
const MORE_EVENTS = 0x80;
const FAKE_INPUT = 2;
const KEY_NAMES: Record<string, string> = {
  ctrl: 'Control_L',
  shift: 'Shift_L',
  alt: 'Alt_L',
  '\n': 'Return',
  '\t': 'Tab',
};

function keysymOf(key: string): number {
  const name = KEY_NAMES[key] ?? key;
  return name.length === 1 ? name.charCodeAt(0) : keySyms[`XK_${name}`]?.code;
}

export async function startPerson(env: Environment) {
  const x = await connectX(env);
  const { client, display, root } = x;
  const [xtest, xinput] = [await ask(client, 'require', 'xtest'), await ask(client, 'require', 'xinput')];
  const devices: { id: number; name: string }[] = await ask(xinput, 'ListInputDevices');
  const deviceId = (pattern: RegExp) => devices.find(({ name }) => pattern.test(name))!.id;
  const [keyboard, mouse] = [deviceId(/^(Xvfb|Xephyr virtual) keyboard/), deviceId(/^(Xvfb|Xephyr virtual) mouse/)];
  const keymap: number[][] = await ask(
    client,
    'GetKeyboardMapping',
    display.min_keycode,
    display.max_keycode - display.min_keycode + 1,
  );
  const sync = () => ask(client, 'GetInputFocus');

  function fake(device: number, type: number, detail: number, position?: [number, number]) {
    const request = Buffer.alloc(position ? 68 : 36);
    request.set([xtest.majorOpcode, FAKE_INPUT, request.length / 4, 0, xinput.firstEvent + type, detail]);
    request[35] = device | (position ? MORE_EVENTS : 0);
    if (position) {
      request.set([xinput.firstEvent + DEVICE_EVENT.valuator, device, 0, 0, 0, 0, position.length, 0], 36);
      position.forEach((value, axis) => request.writeInt32LE(value, 44 + 4 * axis));
    }
    client.seq_num++;
    client.pack_stream.put(request);
    client.pack_stream.submit();
  }

  /** The key, after Shift if it needs that. */
  function keycodes(key: string): number[] {
    for (const level of [0, 1]) {
      const index = keymap.findIndex((keysyms) => keysyms[level] === keysymOf(key));
      if (index >= 0) return [...(level ? keycodes('shift') : []), index + display.min_keycode];
    }
    throw new Error(`The person's keyboard has no key ${JSON.stringify(key)}.`);
  }

  const keysDown = (codes: number[]) => codes.forEach((code) => fake(keyboard, DEVICE_EVENT.keyDown, code));
  const keysUp = (codes: number[]) => codes.toReversed().forEach((code) => fake(keyboard, DEVICE_EVENT.keyUp, code));
  async function tap(codes: number[]) {
    keysDown(codes);
    keysUp(codes);
    await sync();
  }

  async function move(left: number, top: number) {
    fake(mouse, DEVICE_EVENT.motion, 0, [Math.round(left) + ORIGIN_X, Math.round(top)]);
    await sync();
  }

  async function button(state: 'down' | 'up', number: MouseButton = 1) {
    fake(mouse, state === 'down' ? DEVICE_EVENT.buttonDown : DEVICE_EVENT.buttonUp, number);
    await sync();
  }

  /** The window that really gets the person's keys, whatever _NET_ACTIVE_WINDOW says. */
  async function focus(): Promise<XWindow | undefined> {
    const windows = await x.windows();
    for (let id: number = (await sync()).focus; id > 1 && id !== root;) {
      const window = windows.find((candidate) => candidate.id === id);
      if (window) return window;
      id = (await ask(client, 'QueryTree', id).catch(() => ({ parent: 0 }))).parent;
    }
    return undefined;
  }

  function tellWindowManager(window: number, type: number, values: number[]) {
    const event = Buffer.alloc(32);
    event.set([33, 32]);
    [window, type, ...values].forEach((value, index) => event.writeUInt32LE(value, 4 + 4 * index));
    const SUBSTRUCTURE_REDIRECT_AND_NOTIFY = 0x180000;
    client.SendEvent(root, false, SUBSTRUCTURE_REDIRECT_AND_NOTIFY, event);
  }
  const atom = (name: string) => ask<number>(client, 'InternAtom', false, name);
  const FROM_PAGER = 2;

  let typing = false;
  return {
    /** Types text that is on the keyboard. */
    async type(text: string, pauseMs = 0) {
      for (const character of text) {
        await tap(keycodes(character));
        if (pauseMs) await sleep(pauseMs);
      }
    },
    /** Types the alphabet over and over. The function returned stops that, and gives all that was typed. */
    keepTyping(pauseMs = 30): () => Promise<string> {
      typing = true;
      const typed = (async () => {
        let text = '';
        while (typing) {
          text += String.fromCharCode(97 + (text.length % 26));
          await tap(keycodes(text.at(-1)!));
          await sleep(pauseMs);
        }
        return text;
      })();
      return () => ((typing = false), typed);
    },
    /** X keysym names and ctrl, shift or alt: `Escape`, `ctrl+s`. */
    press: (chord: string) => tap(chord.split('+').flatMap(keycodes)),
    hold: async (key: string) => void (keysDown(keycodes(key)), await sync()),
    release: async (key: string) => void (keysUp(keycodes(key)), await sync()),
    move,
    button,
    async click(left: number, top: number, number: MouseButton = 1) {
      await move(left, top);
      await button('down', number);
      await button('up', number);
    },
    /** Switches to a window, as from a task bar. */
    async activate(window: XWindow) {
      tellWindowManager(window.id, await atom('_NET_ACTIVE_WINDOW'), [FROM_PAGER]);
      await until(async () => (await focus())?.id === window.id, `focus on ${window.title}`);
    },
    /** As a window manager's switcher does, without waiting for anything. */
    focusDirectly: (window: XWindow) => ask(client, 'SetInputFocus', window.id, 2).catch(() => {}),
    async keepOnTop(window: XWindow) {
      tellWindowManager(window.id, await atom('_NET_WM_STATE'), [1, await atom('_NET_WM_STATE_ABOVE'), 0, FROM_PAGER]);
      await until(async () => (await x.property(window.id, '_NET_WM_STATE')).length > 0, 'a window on top');
    },
    async maximize(window: XWindow) {
      // It fills the monitor that it is on.
      if (ORIGIN_X > 0) {
        client.MoveWindow(window.id, ORIGIN_X + 50, 50);
        await until(async () => (await ask(client, 'TranslateCoordinates', window.id, root, 0, 0)).destX > ORIGIN_X);
      }
      const states = [await atom('_NET_WM_STATE_MAXIMIZED_VERT'), await atom('_NET_WM_STATE_MAXIMIZED_HORZ')];
      tellWindowManager(window.id, await atom('_NET_WM_STATE'), [1, ...states, FROM_PAGER]);
      const { pixel_width: screenWidth } = display.screen[0];
      await until(
        async () => (await ask(client, 'GetGeometry', window.id)).width > (screenWidth - ORIGIN_X) * 0.95,
        'a maximised window',
      );
    },

    focus,
    windows: x.windows,
    topWindow: async () => (await x.windows()).at(-1),
    /** A window's client area on the screen. */
    async bounds({ id }: XWindow) {
      const { width, height } = await ask(client, 'GetGeometry', id);
      const { destX, destY } = await ask(client, 'TranslateCoordinates', id, root, 0, 0);
      return { x: destX - ORIGIN_X, y: destY as number, width: width as number, height: height as number };
    },
    async pointer() {
      const { rootX, rootY } = await ask(client, 'QueryPointer', root);
      return { x: rootX - ORIGIN_X, y: rootY as number };
    },
    /** The keycodes that are down on the person's keyboard, whoever pressed them. */
    async keysHeld() {
      const bits: Uint8Array = await ask(client, 'QueryKeymap');
      return Array.from({ length: 256 }, (_, code) => code).filter((code) => bits[code >> 3]! & (1 << (code & 7)));
    },
    async buttonsHeld() {
      const { keyMask } = await ask(client, 'QueryPointer', root);
      return [1, 2, 3].filter((number) => keyMask & (0x80 << number));
    },
    async stop() {
      typing = false;
      x.close();
    },
  };
}
