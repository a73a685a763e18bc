// Input: events, their way through the taps, and what apps make of them.
import { contains, type Point } from '../../../src/model/geometry.ts';
import type { App, Desktop, View } from './desktop.ts';
import type { Calls, Client } from './server.ts';
import { Thing } from './wire.ts';

const FLAGS = { ctrl: 1 << 18, alt: 1 << 19, shift: 1 << 17, meta: 1 << 20 };
const NAMED: Record<number, string> = {
  36: 'Enter',
  48: 'Tab',
  51: 'Backspace',
  53: 'Escape',
  96: 'F5',
  115: 'Home',
  119: 'End',
  123: 'Left',
  124: 'Right',
  125: 'Down',
  126: 'Up',
};
const FIELD = { clicks: 1, button: 3, code: 9, userData: 42, window: 51, up: 96, left: 97 };
const PHASES: Record<number, string> = { 1: 'down', 2: 'up', 3: 'down', 4: 'up', 25: 'down', 26: 'up', 22: 'scroll' };

/** Plain and shifted characters by key code. NUL stands for no key, or a dead one. */
const US = [
  "asdfhgzxcv\0bqweryt123465=97-80]ou[ip\0lj'k;\\,/nm.\0 `",
  'ASDFHGZXCV\0BQWERYT!@#$^%+(&_*)}OU{IP\0LJ"K:|<?NM>\0 ~',
];
const LAYOUTS: Record<string, string[]> = {
  us: US,
  french: [
    'qsdfhgwxcv@bazeryt&é"\'§(-çè)!à$ou\0ip\0ljùkm\0;=n,:\0 <',
    'QSDFHGWXCV#BAZERYT123465_97°80*OU\0IP\0LJ%KM£.+N?/\0 >',
  ],
  russian: [
    'фывапрячсм\0ийцукне123465=97-80ъщгхшз\0доэлжёб/тью\0 ]',
    'ФЫВАПРЯЧСМ\0ИЙЦУКНЕ!"№%,:+(._;)ЪЩГХШЗ\0ДОЭЛЖЁБ?ТЬЮ\0 [',
  ],
};

function characterAt(layout: string, code: number, { meta = false, shift = false, alt = false }) {
  const character = alt ? undefined : (meta && layout === 'russian' ? US : LAYOUTS[layout])[Number(shift)][code];
  return character === '\0' ? undefined : character;
}

const modifiersOf = (event: Thing) => Object.keys(FLAGS).filter((name) => event.flags & FLAGS[name]);

function typedBy(desktop: Desktop, event: Thing): string {
  const held = Object.fromEntries(modifiersOf(event).map((name) => [name, true]));
  return event.text ?? characterAt(desktop.layout, event.fields[FIELD.code], held) ?? '';
}

function bubble(view: View | undefined, take: (view: View) => unknown) {
  while (view && !take(view) && !view.surface) view = view.parent;
}

function deliverKey(desktop: Desktop, app: App | undefined, event: Thing) {
  if (app?.frozen) return void app.unread.push(() => deliverKey(desktop, app, event));
  const openTitle = app?.root.all().find(({ role, spec }) => role === 'AXMenuBarItem' && spec.AXSelected);
  const target =
    openTitle?.children[0] ??
    desktop.showing.find((view) => view.app === app && view.role === 'AXMenu') ??
    app?.keyWindow?.keyTarget;
  if (!app || !target || event.type !== 10) return;
  const key = NAMED[event.fields[FIELD.code]] ?? typedBy(desktop, event);
  app.log.add({ event: 'key', value: key, modifiers: modifiersOf(event), code: event.fields[FIELD.code] });
  bubble(target.focused ?? target, (view) => view.spec.onKey?.(key, modifiersOf(event)));
}

function deliverPointer(top: View | undefined, point: Point, event: Thing) {
  const name = PHASES[event.type] ?? 'move';
  const { [FIELD.up]: up, [FIELD.left]: left, [FIELD.button]: button, [FIELD.clicks]: clicks } = event.fields;
  const value =
    name === 'scroll'
      ? up
        ? up > 0
          ? 'up'
          : 'down'
        : left > 0
          ? 'left'
          : 'right'
      : ['left', 'right', 'middle'][button];
  bubble(top?.hit(point), (view) => {
    const { x, y } = view.frame;
    view.spec.onPointer?.({
      name,
      value,
      clicks,
      lines: up,
      x: point.x - x,
      y: point.y - y,
      modifiers: modifiersOf(event),
      dragging: [6, 7, 27].includes(event.type),
    });
    return name === 'up' && value === 'left' && view.spec.actions?.AXPress && (view.spec.actions.AXPress(), true);
  });
}

/** Passes an event through the taps to the session, and tells whether it got there. */
async function toSession(desktop: Desktop, event: Thing) {
  desktop.lastPress.set(event.type, performance.now());
  for (const tap of desktop.taps) {
    if (!tap.enabled || !(tap.mask & (1 << event.type))) continue;
    const passed = await tap.client.post([tap.listener, event.type, event, undefined]);
    if (!passed && !tap.listenOnly) return false;
  }
  const key = event.point ? `button ${event.fields[FIELD.button]}` : event.fields[FIELD.code];
  if (event.down) desktop.keysDown.add(key);
  else if (event.down === false) desktop.keysDown.delete(key);
  if (!event.point) return (deliverKey(desktop, desktop.keyThief ?? desktop.front, event), true);
  desktop.pointer = event.point;
  const top = desktop.menuAt(event.point) ?? desktop.showing.find((view) => contains(view.frame, event.point));
  if (top?.window && event.down) {
    top.window.spec.setters?.AXMain(true);
    desktop.activate(top.app, 'click');
  }
  deliverPointer(top, event.point, event);
  return true;
}

/** A posted shortcut never reaches the menu bar, and an inactive window ignores a click. */
function toApp(desktop: Desktop, pid: number, event: Thing, signed: boolean) {
  const app = desktop.granted.input ? desktop.apps.find((each) => each.pid === pid) : undefined;
  if (!app || (app.wary && (!signed || event.point))) return;
  if (!event.point)
    return event.flags & FLAGS.meta && !NAMED[event.fields[FIELD.code]] ? undefined : deliverKey(desktop, app, event);
  const top = desktop.stack.find((view) => view.app === app && view.surface!.handle === event.fields[FIELD.window]);
  const active = desktop.front === app || app.feigned === top?.window?.surface!.handle;
  if (top && event.inWindow && (active || event.down === undefined))
    deliverPointer(top, { x: top.frame.x + event.inWindow.x, y: top.frame.y + event.inWindow.y }, event);
}

function keyEvent(code: number, down: boolean) {
  const isModifier = code >= 54 && code <= 63;
  return new Thing('event', { type: isModifier ? 12 : down ? 10 : 11, down, flags: 0, fields: { [FIELD.code]: code } });
}

function mouseEvent(type: number, point: Point, fields: object) {
  return new Thing('event', { type, point, down: { down: true, up: false }[PHASES[type]], flags: 0, fields });
}

/** Someone at the keyboard. Each method tells whether the event got past the taps. */
export function personAt(desktop: Desktop) {
  const key = (code: number, down: boolean, ...modifiers: string[]) =>
    toSession(
      desktop,
      Object.assign(keyEvent(code, down), { flags: modifiers.reduce((flags, name) => flags | FLAGS[name], 0) }),
    );
  return {
    key,
    async press(name: string, ...modifiers: string[]) {
      const code = Number(
        Object.keys(NAMED).find((each) => NAMED[each] === name) ?? LAYOUTS[desktop.layout][0].indexOf(name),
      );
      return [await key(code, true, ...modifiers), await key(code, false, ...modifiers)][0];
    },
    async click(point: Point) {
      return [
        await toSession(desktop, mouseEvent(1, point, { [FIELD.button]: 0 })),
        await toSession(desktop, mouseEvent(2, point, { [FIELD.button]: 0 })),
      ][0];
    },
    scroll: (point: Point, up: number) => toSession(desktop, mouseEvent(22, point, { [FIELD.up]: up })),
    /** As the system does to a tap that was too slow. */
    async disableTaps() {
      for (const tap of desktop.taps) {
        tap.enabled = false;
        await tap.client.post([tap.listener, 0xfffffffe, undefined, undefined]);
      }
    },
  };
}

export function events(desktop: Desktop, client: Client): Calls {
  const source = (layout: string) => new Thing('input source', { layout });
  // An event that sets no flags of its own takes on those that the person holds.
  const inheriting = (event: Thing) => Object.assign(event, { flags: desktop.keysDown.has(55) ? FLAGS.meta : 0 });
  return {
    CGEventSourceCreate: () => new Thing('event source'),
    CGEventSourceSetUserData: () => {},
    CGEventSourceSetLocalEventsSuppressionInterval: () => {},
    CGEventSourceSecondsSinceLastEventType: (type) =>
      (performance.now() - (desktop.lastPress.get(type) ?? -3_600_000)) / 1000,
    CGEventCreate: () => new Thing('event', { point: desktop.pointer }),
    CGEventCreateMouseEvent: (_, type, x, y, button) =>
      inheriting(mouseEvent(type, { x, y }, { [FIELD.button]: button })),
    CGEventCreateKeyboardEvent: (_, code, down) => inheriting(keyEvent(code, Boolean(down))),
    CGEventCreateScrollWheelEvent2: (_, up, left) =>
      mouseEvent(22, desktop.pointer, { [FIELD.up]: up, [FIELD.left]: left }),
    CGEventGetLocation: ({ point }) => [point.x, point.y],
    CGEventSetLocation: (event, x, y) => void (event.point = { x, y }),
    CGEventSetWindowLocation: (event, x, y) => void (event.inWindow = { x, y }),
    CGEventGetFlags: (event) => event.flags,
    CGEventSetFlags: (event, flags) => void (event.flags = flags),
    CGEventGetIntegerValueField: (event, field) => event.fields[field] ?? 0,
    CGEventSetIntegerValueField: (event, field, value) => void (event.fields[field] = value),
    CGEventKeyboardSetUnicodeString: (event, text) => void (event.text = text),
    CGEventKeyboardGetUnicodeString: (event) => typedBy(desktop, event),
    // Without the permission, events vanish.
    CGEventPost: (event) => desktop.granted.input && toSession(desktop, event),
    CGEventPostToPid: (pid, event) => toApp(desktop, pid, event, false),
    SLEventPostToPid: (pid, event) =>
      toApp(desktop, pid, event, event.signature?.event === event && event.signature.pid === pid),
    SLEventSetAuthenticationMessage: (event, signature) => void (event.signature = signature),
    SLPSPostEventRecordTo(pid, record: Buffer) {
      if (record[8] === 13 && record[138] === 1)
        desktop.apps.find((app) => app.pid === pid)!.feigned = record.readUInt32LE(60);
    },
    CGEventTapCreate: (_tap, _place, listenOnly, mask) =>
      desktop.granted[listenOnly ? 'recording' : 'input']
        ? new Thing('tap', { client, mask, listenOnly, enabled: true, listener: ++client.listeners })
        : undefined,
    CGEventTapEnable: (tap, enabled) => void (tap.enabled = Boolean(enabled)),
    CFMachPortInvalidate: (tap) => void (desktop.taps.delete(tap), client.drop(tap.listener)),
    IsSecureEventInputEnabled: () => desktop.front?.keyWindow?.focused?.spec.AXSubrole === 'AXSecureTextField',
    TISCopyCurrentKeyboardInputSource: () => source(desktop.layout),
    TISCopyCurrentKeyboardLayoutInputSource: () => source(desktop.layout),
    TISCopyCurrentASCIICapableKeyboardLayoutInputSource: () =>
      source(desktop.layout === 'russian' ? 'us' : desktop.layout),
    TISGetInputSourceProperty({ layout }, key) {
      if (key === 'kTISPropertyInputSourceType')
        return desktop.inputMethod ? 'kTISTypeKeyboardInputMode' : 'kTISTypeKeyboardLayout';
      const unit = (_: unknown, index: number) =>
        characterAt(layout, index % 128, {
          meta: Boolean(index & 128),
          shift: Boolean(index & 256),
          alt: Boolean(index & 1024),
        })?.charCodeAt(0) ?? 0;
      return Buffer.from(Uint16Array.from({ length: 16 * 128 }, unit).buffer);
    },
  };
}
