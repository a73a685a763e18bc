// Watches input that is not ours. Raw events tell whose an event is but not where it happened or with which
// modifiers; the RECORD extension tells the reverse. The two are matched by time and key.
import type { Point } from '../../../model/geometry.ts';
import { DIRECTIONS, MOUSE_BUTTONS } from '../../../model/input.ts';
import { poll } from '../../../model/time.ts';
import type { ObservedInput, StopObserving } from '../../input.ts';
import { packet, words, XConnection } from '../x11/connection.ts';
import type { Callback } from '../x11/protocol.ts';
import { BUTTONS, WHEEL } from './hands.ts';
import { onPersonsEvent } from './idle.ts';
import { KeyReader } from './key-reader.ts';
import { type Keymap, readKeymap } from './keymap.ts';
import { type Wire, XI } from './wire.ts';
import { watchMap } from './xkb.ts';

const [KEY_PRESS, KEY_RELEASE, BUTTON_PRESS, BUTTON_RELEASE] = [2, 3, 4, 5];
const [CREATE_CONTEXT, ALL_CLIENTS] = [1, 3];
const [FROM_SERVER, START_OF_DATA] = [0, 4];

interface Recorder {
  EnableContext(
    context: number,
    onData: (reply: { category: number; data: Buffer }) => void,
    done: Callback<void>,
  ): void;
}

/** Streams every key and button event as a core event, on a connection that can then do nothing else. */
async function recordDevices(x: XConnection, hear: (event: Buffer) => void): Promise<void> {
  const record = await x.extension<Recorder>('record');
  const context = x.newId();
  const range = words(0, 0, 0, 0, (KEY_PRESS << 16) | (BUTTON_RELEASE << 24), 0);
  await x.command(
    packet(record.majorOpcode, CREATE_CONTEXT, Buffer.concat([words(context, 0, 1, 1, ALL_CLIENTS), range])),
  );
  await x.reply<void>((started) => {
    const onData = ({ category, data }: { category: number; data: Buffer }): void => {
      if (category === START_OF_DATA) started(null);
      for (let at = 0; category === FROM_SERVER && at < data.length; at += 32) hear(data.subarray(at, at + 32));
    };
    record.EnableContext(context, onData, started);
  });
}

/** A key or button event, as far as both kinds of report agree on it. */
interface Moment {
  time: number;
  type: number;
  detail: number;
}

/** One of the person's events, with the keymap and origin of its moment. */
interface Theirs extends Moment {
  setting: Promise<[Keymap, Point] | undefined>;
}

interface Recorded extends Moment {
  event: Buffer;
}

/** Enough for our own longest batch of keys to pass while a frozen pointer holds back a raw event. */
const MOST_RECORDED = 4096;
const LAST_REPORTS_MS = 500;

function interpret(event: Buffer, keymap: Keymap, origin: Point, reader: KeyReader): ObservedInput | undefined {
  const [type, detail, state] = [event.readUInt8(0), event.readUInt8(1), event.readUInt16LE(28)];
  if (type === KEY_PRESS) return reader.read(keymap, detail, state);
  const point = { x: event.readInt16LE(20) - origin.x, y: event.readInt16LE(22) - origin.y };
  const button = MOUSE_BUTTONS.find((name) => BUTTONS[name] === detail);
  if (button)
    return { kind: type === BUTTON_PRESS ? 'down' : 'up', point, button, modifiers: keymap.modifiersIn(state) };
  const direction = DIRECTIONS.find((name) => WHEEL[name] === detail);
  return direction && type === BUTTON_PRESS ? { kind: 'scroll', point, direction } : undefined;
}

export async function observe(wire: Wire, listener: (event: ObservedInput) => void): Promise<StopObserving> {
  const { x } = wire;
  const stream = await XConnection.open(x.env);
  const reader = new KeyReader();
  const [theirs, recorded]: [Theirs[], Recorded[]] = [[], []];
  const readSetting = (): Theirs['setting'] => Promise.all([readKeymap(wire), x.origin()]).catch(() => undefined);
  let queue: Promise<unknown> = Promise.resolve();
  let [lastDown, lastTheirs] = [0, 0];

  const report = (event: Buffer, setting: Theirs['setting']): void => {
    queue = queue.then(async () => {
      const known = await setting;
      const observed = known && interpret(event, ...known, reader);
      if (observed && !stream.closed) listener(observed);
    });
  };

  // Either report may come first. A raw event that changed nothing has no twin.
  const match = (): void => {
    for (let [next] = theirs; next; [next] = theirs) {
      const { time, type, detail, setting } = next;
      // Raw events number the main buttons as they are before a left-handed swap.
      const swappable = (one: Moment): boolean => type >= BUTTON_PRESS && Math.max(one.detail, detail) < WHEEL.up;
      const index = recorded.findIndex(
        (one) => one.time === time && one.type === type && (one.detail === detail || swappable(one)),
      );
      if (index < 0 && (recorded.at(-1)?.time ?? 0) <= time) return;
      theirs.shift();
      for (const { event } of index < 0 ? [] : recorded.splice(index, 1)) {
        if (type === KEY_PRESS) lastTheirs = detail;
        report(event, setting);
      }
    }
  };

  wire.post(watchMap(wire));
  let latest = readSetting();
  const stops = [
    x.onClose(() => stream.abandon()),
    x.onEvent((event) => event.type === wire.xkb.firstEvent && (latest = readSetting())),
    onPersonsEvent(x, ({ evtype, detail, time = 0 }) => {
      const type = (evtype as number) - XI.RawKeyPress + KEY_PRESS;
      // The displays may have been rearranged since the keymap last changed.
      theirs.push({ time, type, detail: detail as number, setting: type === KEY_PRESS ? latest : readSetting() });
      match();
    }),
  ];
  stream.onClose(() => stops.forEach((stop) => stop()));

  const hear = (event: Buffer): void => {
    const [type, detail] = [event.readUInt8(0), event.readUInt8(1)];
    // A held key repeats with no release and no raw event.
    if (type === KEY_PRESS && detail === lastDown && detail === lastTheirs) return report(event, latest);
    if (type === KEY_PRESS) lastDown = detail;
    if (type === KEY_RELEASE && detail === lastDown) lastDown = 0;
    if (recorded.push({ time: event.readUInt32LE(4), type, detail, event }) > MOST_RECORDED) recorded.shift();
    match();
  };
  try {
    await Promise.all([latest, recordDevices(stream, hear)]);
  } catch (error) {
    stream.abandon();
    throw error;
  }
  return async () => {
    // What the person has just done may still be on its way.
    await x.sync().catch(() => undefined);
    await poll(() => theirs.length === 0, LAST_REPORTS_MS);
    await queue;
    stream.abandon();
  };
}
