// Reads the CLIPBOARD selection, by ICCCM.
import { DeskhandError } from '../../../model/errors.ts';
import { withDeadline } from '../../../model/time.ts';
import type { XConnection } from '../x11/connection.ts';
import { createHiddenWindow } from '../x11/helper-window.ts';
import { EventMask, type Property, type XEvent } from '../x11/protocol.ts';

export type Format = Pick<Property, 'type' | 'format' | 'data'>;
/** By target atom. */
export type Content = Map<number, Format>;

export const UTF8_TARGETS = ['UTF8_STRING', 'text/plain;charset=utf-8', 'text/plain'];
/** Password managers set it to "secret", and clipboard managers then keep no copy. */
export const CONCEALMENT = 'x-kde-passwordManagerHint';
/** These are commands, or name things that die with their owner. */
const NOT_CONTENT =
  'TARGETS MULTIPLE TIMESTAMP SAVE_TARGETS DELETE INSERT_SELECTION INSERT_PROPERTY PIXMAP BITMAP DRAWABLE';
const MOST_BYTES = 256 * 2 ** 20;
const SILENCE_MS = 3000;

/** One conversation with the clipboard's owner, on a window of its own so that a late answer reaches no other. */
class Reader {
  readonly #x: XConnection;
  readonly #window: number;
  readonly #events: XEvent[] = [];
  readonly #unselect: () => void;
  #wake?: () => void;
  #bytes = 0;

  constructor(x: XConnection) {
    this.#x = x;
    this.#window = createHiddenWindow(x);
    this.#unselect = x.select(this.#window, EventMask.PropertyChange, (event) => {
      this.#events.push(event);
      this.#wake?.();
    });
  }

  /** An owner that lists nothing may still hand over text. */
  async targets(): Promise<number[]> {
    const list = await this.convert(await this.#x.atom('TARGETS'));
    if (list?.format !== 32) return Promise.all([this.#x.atom('UTF8_STRING'), this.#x.atom('STRING')]);
    return Array.from({ length: list.data.length / 4 }, (_, index) => list.data.readUInt32LE(index * 4));
  }

  /** Undefined if the owner declines, or there is none. */
  async convert(target: number): Promise<Format | undefined> {
    const x = this.#x;
    const [clipboard, property, incremental] = await Promise.all([
      x.atom('CLIPBOARD'),
      x.atom('_DESKHAND_SELECTION'),
      x.atom('INCR'),
    ]);
    x.send('ConvertSelection', this.#window, clipboard, target, property, 0);
    if (!(await this.#next((event) => event.name === 'SelectionNotify')).property) return undefined;
    let part = await this.#take(property);
    if (part.type !== incremental) return part.type ? part : undefined;

    const parts: Property[] = [];
    do {
      await this.#next((event) => event.name === 'PropertyNotify' && event.atom === property && event.state === 0);
      parts.push((part = await this.#take(property)));
    } while (part.data.length > 0);
    return { ...parts[0]!, data: Buffer.concat(parts.map(({ data }) => data)) };
  }

  close(): void {
    this.#unselect();
    this.#x.send('DestroyWindow', this.#window);
  }

  async #take(property: number): Promise<Property> {
    const part = await this.#x.call('GetProperty', 1, this.#window, property, 0, 0, MOST_BYTES / 4 + 1);
    if ((this.#bytes += part.data.length) <= MOST_BYTES) return part;
    throw new DeskhandError(
      'unsupported',
      'the clipboard holds over 256 MB. Copy something smaller, or type with method "keys".',
    );
  }

  async #next(test: (event: XEvent) => boolean): Promise<XEvent> {
    for (;;) {
      const event = this.#events.shift();
      if (event && test(event)) return event;
      if (event) continue;
      const silence = 'the app that holds the clipboard does not answer. Try again, or copy something else.';
      await withDeadline(new Promise<void>((resolve) => (this.#wake = resolve)), SILENCE_MS, silence);
    }
  }
}

async function withReader<T>(x: XConnection, read: (reader: Reader) => Promise<T>): Promise<T> {
  const reader = new Reader(x);
  return read(reader).finally(() => reader.close());
}

export function readText(x: XConnection): Promise<string | undefined> {
  return withReader(x, async (reader) => {
    const [targets, concealment, latin1, ...utf8] = await Promise.all([
      reader.targets(),
      x.atom(CONCEALMENT),
      x.atom('STRING'),
      ...UTF8_TARGETS.map((name) => x.atom(name)),
    ]);
    if (targets.includes(concealment)) return undefined;
    for (const target of [...utf8, latin1].filter((each) => targets.includes(each))) {
      const text = await reader.convert(target);
      if (text) return text.data.toString(text.type === latin1 ? 'latin1' : 'utf8');
    }
    return undefined;
  });
}

export function readEverything(x: XConnection): Promise<Content> {
  return withReader(x, async (reader) => {
    const [targets, ...skipped] = await Promise.all([
      reader.targets(),
      ...NOT_CONTENT.split(' ').map((name) => x.atom(name)),
    ]);
    const content: Content = new Map();
    // One at a time: simple owners drop a request that comes during a transfer.
    for (const target of new Set(targets.filter((each) => each !== 0 && !skipped.includes(each)))) {
      const format = await reader.convert(target);
      if (format) content.set(target, format);
    }
    return content;
  });
}
