// What it takes for an app that is not in front to heed the events posted to it.
import { isSecure } from '../attributes.ts';
import type { Stroke } from '../gestures.ts';
import { K, KEY_CODES, MODIFIER_KEYS } from '../sdk/constants.ts';
import type { Ref } from '../sdk/types.ts';
import { applicationNode, attribute, attributes, set, settable, unless } from './ax.ts';
import { available, c, once } from './ffi.ts';
import { objc } from './objc.ts';
import type { WindowKey } from './window-nodes.ts';

/** The window server's record of an activation: its length, and where its fields lie. */
const ACTIVATION = { length: 0xf8, lengthAt: 0x04, kind: 0x0d, kindAt: 0x08, windowAt: 0x3c, activeAt: 0x8a };
/** From macOS 14.7.4 on, the system reads past the record's end, and aborts on what it may find there. */
const RECORD_ROOM = 0x100;
const SIGNING = ['SLEventRecordPointer', 'SLEventSetAuthenticationMessage', 'SLEventPostToPid'] as const;
/** With Command these move the caret, which a text view does without the menu bar. */
const NO_SHORTCUTS = new Set([
  KEY_CODES.Left,
  KEY_CODES.Right,
  KEY_CODES.Up,
  KEY_CODES.Down,
  ...Object.values(MODIFIER_KEYS).map(({ code }) => code),
]);

function signatureOf(event: Ref, pid: number): Ref {
  return objc.SLSEventAuthenticationMessage['messageWithEventRecord:pid:version:'](
    c.SLEventRecordPointer(event),
    pid,
    0,
  );
}

/** macOS 14 cannot. */
export const canSign = once(
  (): boolean =>
    SIGNING.every((name) => available(name)) &&
    unless(['unsupported'], () => signatureOf(c.CGEventCreate(null), process.pid)) !== undefined,
);

/** Chromium drops a posted key that is not signed. */
export function postSigned(event: Ref, pid: number): void {
  c.SLEventSetAuthenticationMessage(event, signatureOf(event, pid));
  c.SLEventPostToPid(pid, event);
}

/** Most views ignore a click in an inactive window. This tells the app alone that the window is active, and raises nothing. */
export function feignActivation({ pid, handle }: WindowKey): boolean {
  const serialNumber = new Uint32Array(2);
  if (!available('SLPSPostEventRecordTo') || !available('GetProcessForPID')) return false;
  const record = Buffer.alloc(RECORD_ROOM);
  record[ACTIVATION.lengthAt] = ACTIVATION.length;
  record[ACTIVATION.kindAt] = ACTIVATION.kind;
  record[ACTIVATION.activeAt] = 1;
  record.writeUInt32LE(handle, ACTIVATION.windowAt);
  return c.GetProcessForPID(pid, serialNumber) === 0 && c.SLPSPostEventRecordTo(serialNumber, record) === 0;
}

/** A shortcut belongs to the menu bar, which hears only the real keyboard. */
export function isShortcut(stroke: Stroke): boolean {
  return stroke.kind === 'key' && (stroke.flags & K.kCGEventFlagMaskCommand) !== 0 && !NO_SHORTCUTS.has(stroke.code);
}

/** Does what Command-A does in a text field. Tells whether it could. */
export function selectAllText(pid: number): boolean {
  const field = attribute(applicationNode(pid), 'AXFocusedUIElement');
  if (!field || isSecure(attributes(field, ['AXRole', 'AXSubrole']))) return false;
  const length = attribute(field, 'AXNumberOfCharacters');
  if (!length || !settable(field, 'AXSelectedTextRange')) return length === 0;
  return set(
    field,
    'AXSelectedTextRange',
    c.AXValueCreate(K.kAXValueTypeCFRange, BigInt64Array.of(0n, BigInt(length))),
  );
}
