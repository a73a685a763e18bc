import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Picture } from '../model/bitmap.ts';
import type { Environment } from '../model/environment.ts';
import { newTraceFile, pictureFileOf, pruneTraces, TRACE_LIMITS } from './trace-folder.ts';
import type { TraceLimits } from './trace-folder.ts';
import { formatSections, formatTrace, type TraceText } from './trace-format.ts';

type Lazy<T> = () => T | undefined | Promise<T | undefined>;

export interface TraceEntry {
  tool: string;
  note?: string;
  target?: string;
  route?: string;
  outcome: string;
  diff?: string;
  tree?: Lazy<string>;
  /** Pixels cannot be redacted: leave it out where a secret may be showing. */
  picture?: Lazy<Picture>;
}

const PICTURE_EDGE = 1280;
const OWNER_ONLY = { mode: 0o600, flag: 'wx' };
/** The folder is measured again once this share of a limit has been written. */
const PRUNE_STEP = 0.05;

async function attempt<T>(make: Lazy<T> | undefined): Promise<T | undefined> {
  try {
    return await make?.();
  } catch {
    return undefined;
  }
}

/** Whether the file is there. A part of one is not left behind. */
function create(file: string, content: string | Buffer): boolean {
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, content, OWNER_ONLY);
    return true;
  } catch {
    void attempt(() => rmSync(file));
    return false;
  }
}

async function toJpeg({ data, width, height, channels }: Picture): Promise<Buffer> {
  const { default: sharp } = await import('sharp');
  return sharp(data, { raw: { width, height, channels } })
    .resize(PICTURE_EDGE, PICTURE_EDGE, { fit: 'inside', withoutEnlargement: true })
    .jpeg({ quality: 70 })
    .toBuffer();
}

/** Keeps a record of each action. Nothing that goes wrong here, a full disk included, reaches the action. */
export class Tracer {
  readonly #env: Environment;
  readonly #redact: (text: string) => string;
  readonly #limits: TraceLimits;
  readonly #writing = new Set<Promise<void>>();
  #sincePruning = PRUNE_STEP;

  constructor(env: Environment, redact: (text: string) => string, limits: TraceLimits = TRACE_LIMITS) {
    this.#env = env;
    this.#redact = redact;
    this.#limits = limits;
  }

  /** Returns the file's path, if it could be written. The tree and picture follow after the caller has had its reply. */
  record({ tree, picture, ...facts }: TraceEntry): string | undefined {
    const time = new Date().toISOString();
    const file = newTraceFile(this.#env, time);
    const text = formatTrace({ ...this.#redacted(facts), time });
    const written = create(file, text);
    const writing: Promise<void> = attempt(async () => {
      await setImmediate();
      if (written) await attempt(() => this.#addEvidence(file, tree, picture));
      // Also when nothing could be written, since that may make room.
      await this.#count(text.length);
    }).then(() => void this.#writing.delete(writing));
    this.#writing.add(writing);
    return written ? file : undefined;
  }

  async flush(): Promise<void> {
    await Promise.all(this.#writing);
  }

  #redacted(texts: TraceText): TraceText {
    return Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, text && this.#redact(text)]));
  }

  async #addEvidence(file: string, tree: TraceEntry['tree'], picture: TraceEntry['picture']): Promise<void> {
    const shot = attempt(picture);
    const section = formatSections(this.#redacted({ tree: await attempt(tree) }));
    if (section) await appendFile(file, section, { mode: OWNER_ONLY.mode });
    this.#sincePruning += section.length / this.#limits.bytes;
    const pixels = await shot;
    const jpeg = pixels && (await toJpeg(pixels));
    if (jpeg && create(pictureFileOf(file), jpeg)) await this.#count(jpeg.length);
  }

  async #count(bytes: number): Promise<void> {
    this.#sincePruning += Math.max(1 / this.#limits.files, bytes / this.#limits.bytes);
    if (this.#sincePruning < PRUNE_STEP) return;
    this.#sincePruning = 0;
    await pruneTraces(this.#env, this.#limits);
  }
}
