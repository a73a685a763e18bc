// Owns the CLIPBOARD selection and answers for it, by ICCCM.
import { words, type XConnection } from '../x11/connection.ts';
import { helperWindow, serverTime } from '../x11/helper-window.ts';
import { EventMask, type XEvent } from '../x11/protocol.ts';
import { CONCEALMENT, UTF8_TARGETS, type Content, type Format } from './reader.ts';

const ATOMS = ['CLIPBOARD', 'TARGETS', 'TIMESTAMP', 'MULTIPLE', 'INCR', 'ATOM', 'INTEGER', CONCEALMENT] as const;
/** Fits a request of the core protocol. */
const CHUNK_BYTES = 200_000;
const ABANDONED_MS = 30_000;
const DELETED = 1;
const CURRENT_TIME = 0;
/** The server's clock wraps round in 49 days, so a time far before another is taken to be after it. */
const LONGEST_DELAY_MS = 24 * 3_600_000;

type Atoms = Record<(typeof ATOMS)[number], number>;

export async function textContent(x: XConnection, text: string, concealed: boolean): Promise<Content> {
  const format = async (name: string, data: Buffer, type = name): Promise<[number, Format]> => [
    await x.atom(name),
    { type: await x.atom(type), format: 8, data },
  ];
  const utf8 = Buffer.from(text);
  const formats = [...UTF8_TARGETS.map((name) => format(name, utf8)), format('TEXT', utf8, 'UTF8_STRING')];
  if (!/[\u0100-\uffff]/.test(text)) formats.push(format('STRING', Buffer.from(text, 'latin1')));
  if (concealed) formats.push(format(CONCEALMENT, Buffer.from('secret')));
  return new Map(await Promise.all(formats));
}

export class SelectionOwner {
  /** Undefined while another owns the selection. */
  content?: Content;
  onLost?: () => void;
  /** Decides on each request for the content itself, by the window that made it. */
  admits?: (requestor: number, content: Content) => Promise<boolean>;
  readonly #x: XConnection;
  readonly #window: number;
  readonly #atoms: Atoms;
  #since = 0;

  static async create(x: XConnection): Promise<SelectionOwner> {
    const atoms = await Promise.all(ATOMS.map(async (name) => [name, await x.atom(name)]));
    return new SelectionOwner(x, await helperWindow(x), Object.fromEntries(atoms) as Atoms);
  }

  private constructor(x: XConnection, window: number, atoms: Atoms) {
    this.#x = x;
    this.#window = window;
    this.#atoms = atoms;
    x.onEvent((event) => {
      if (event.name === 'SelectionRequest') this.#answer(event).catch(() => {});
      if (event.name !== 'SelectionClear') return;
      this.content = undefined;
      this.onLost?.();
    });
  }

  /** The window that owns the selection, or 0. */
  current(): Promise<number> {
    return this.#x.call('GetSelectionOwner', this.#atoms.CLIPBOARD);
  }

  /** Takes the selection, or empties it. `wanted` is asked last, while nobody else can copy. */
  async offer(content: Content, wanted: () => boolean | Promise<boolean> = () => true): Promise<boolean> {
    const x = this.#x;
    x.send('GrabServer');
    try {
      const time = await serverTime(x);
      if (!(await wanted())) return false;
      await x.call('SetSelectionOwner', content.size > 0 ? this.#window : 0, this.#atoms.CLIPBOARD, time);
      this.#since = time;
      this.content = content.size > 0 ? content : undefined;
      return true;
    } finally {
      await x.call('UngrabServer');
    }
  }

  async #answer({ requestor = 0, selection, target = 0, property: named, time = 0 }: XEvent): Promise<void> {
    // Programs older than ICCCM name no property.
    const property = named || target;
    const isSent =
      !this.#isForEarlierContent(time) &&
      (target === this.#atoms.MULTIPLE
        ? !!named && (await this.#sendSeveral(requestor, property))
        : await this.#send(requestor, target, property));
    const event = { name: 'SelectionNotify', time, requestor, selection, target, property: isSent ? property : 0 };
    this.#x.send('SendEvent', requestor, 0, 0, event);
  }

  #isForEarlierContent(time: number): boolean {
    return time !== CURRENT_TIME && time !== this.#since && (this.#since - time) >>> 0 < LONGEST_DELAY_MS;
  }

  async #sendSeveral(requestor: number, property: number): Promise<boolean> {
    const { type, format, data: pairs } = await this.#x.call('GetProperty', 0, requestor, property, 0, 0, 4096);
    if (format !== 32) return false;
    for (let at = 0; at + 8 <= pairs.length; at += 8) {
      const [target, into] = [pairs.readUInt32LE(at), pairs.readUInt32LE(at + 4)];
      if (!into || !(await this.#send(requestor, target, into))) pairs.writeUInt32LE(0, at + 4);
    }
    this.#x.send('ChangeProperty', 0, requestor, property, type, 32, pairs);
    return true;
  }

  async #send(requestor: number, target: number, property: number): Promise<boolean> {
    const [content, format] = [this.content, this.#formatOf(target)];
    if (!content || !format) return false;
    // The list of formats is open to all: toolkits fetch it once, and keep it.
    const isContent = content.has(target) && target !== this.#atoms[CONCEALMENT];
    if (isContent && (await this.admits?.(requestor, content)) === false) return false;
    if (format.data.length > CHUNK_BYTES) this.#sendInParts(requestor, property, format);
    else this.#x.send('ChangeProperty', 0, requestor, property, format.type, format.format, format.data);
    return true;
  }

  #formatOf(target: number): Format | undefined {
    const { TARGETS, TIMESTAMP, MULTIPLE, ATOM, INTEGER } = this.#atoms;
    if (!this.content) return undefined;
    if (target === TIMESTAMP) return { type: INTEGER, format: 32, data: words(this.#since) };
    if (target !== TARGETS) return this.content.get(target);
    return { type: ATOM, format: 32, data: words(TARGETS, TIMESTAMP, MULTIPLE, ...this.content.keys()) };
  }

  /** The requestor asks for each part by deleting the one before, and an empty part is the last. */
  #sendInParts(requestor: number, property: number, { type, format, data }: Format): void {
    const x = this.#x;
    let sent = 0;
    const unselect = x.select(requestor, EventMask.PropertyChange, (event) => {
      if (event.name !== 'PropertyNotify' || event.atom !== property || event.state !== DELETED) return;
      const part = data.subarray(sent, (sent += CHUNK_BYTES));
      x.send('ChangeProperty', 0, requestor, property, type, format, part);
      if (part.length > 0) return void abandon.refresh();
      clearTimeout(abandon);
      unselect();
    });
    const abandon = setTimeout(unselect, ABANDONED_MS);
    x.send('ChangeProperty', 0, requestor, property, this.#atoms.INCR, 32, [data.length]);
  }
}
