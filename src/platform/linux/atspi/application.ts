import QuickLRU from 'quick-lru';
import type { Toolkit } from '../../../model/window.ts';
import { bodyOf, type Call, Connection, Line, orElse } from '../dbus.ts';
import { Accessible } from './accessible.ts';
import { ActionLines } from './action-lines.ts';
import { isLibreOffice, isStopped } from './process.ts';
import { type NativeRole, ROOT_PATH } from './protocol.ts';

const MOST_REMEMBERED_ROLES = 20_000;
const MOST_REMEMBERED_PARENTS = 2000;

function toolkitOf(name: string, version: string, pid: number): Toolkit {
  if (isLibreOffice(pid)) return 'libreoffice';
  if (/^gtk$/i.test(name)) return /^[23]\./.test(version) ? 'gtk3' : 'gtk4';
  if (/^chrom/i.test(name)) return 'chromium';
  if (/^gecko/i.test(name)) return 'gecko';
  if (/^qt/i.test(name)) return 'qt';
  return /^webkit/i.test(name) ? 'web' : 'unknown';
}

export interface Directory {
  readonly connection: Connection;
  application(name: string): Application;
}

/** One program on the accessibility bus. */
export class Application {
  static #count = 0;
  /** Unlike its name on the bus, this is never given to another, even after the bus restarts. */
  readonly key = ++Application.#count;
  readonly name: string;
  readonly directory: Directory;
  readonly root = new Accessible(this, ROOT_PATH);
  pid = 0;
  /** When it was first spoken to. */
  metAt = 0;
  /** Known once `ready` has resolved. */
  toolkit: Toolkit = 'unknown';
  /** How many elements its cache held when last asked. */
  cacheSize = 0;
  /** What the last count of a page's elements found. */
  lastPage?: { shape: string; short: boolean };
  /** When it was last asked to scroll. */
  scrolledAt = -Infinity;
  /** Paths of the elements last heard to have appeared. Qt lists its context menus nowhere else. */
  appeared: string[] = [];
  actionLines?: ActionLines;
  /** By path, as last seen. Only good for guessing. */
  readonly parents = new QuickLRU<string, Accessible>({ maxSize: MOST_REMEMBERED_PARENTS });
  readonly #roles = new QuickLRU<string, NativeRole>({ maxSize: MOST_REMEMBERED_ROLES });
  readonly #busLine: Line;
  #line: Line;
  #ready?: Promise<void>;

  constructor(directory: Directory, name: string) {
    this.directory = directory;
    this.name = name;
    this.#line = this.#busLine = this.#lineOn(directory.connection);
  }

  ready(): Promise<void> {
    return (this.#ready ??= this.#introduce().catch((error: unknown) => {
      this.#ready = undefined;
      throw error;
    }));
  }

  call<Body extends unknown[]>(call: Call): Promise<Body> {
    return this.#line.call(call);
  }

  /**
   * For a call that may run a modal dialog's loop. Qt answers only afterwards, but serves later calls meanwhile, so an
   * answer to one of those shows that this one has been taken up.
   */
  async callDetached(call: Call): Promise<boolean> {
    if (this.actionLines) return this.actionLines.call(call);
    const reply = this.#line.callWithoutDeadline(call).then((message) => !!bodyOf(message)[0]);
    return Promise.race([reply, this.pingOverBus().then(() => true)]);
  }

  async pingOverBus(): Promise<void> {
    await this.#busLine.call(this.root.message('Accessible', 'GetRole'));
  }

  knownRole(path: string): NativeRole | undefined {
    return this.#roles.get(path);
  }

  rememberRole(path: string, role: NativeRole): void {
    // A text field can turn into a password field, and back.
    if (role === 'text' || role === 'entry' || role === 'password text' || role === 'invalid') return;
    this.#roles.set(path, role);
  }

  close(): void {
    if (this.#line !== this.#busLine) this.#line.connection.close();
    this.actionLines?.close();
  }

  #lineOn(connection: Connection): Line {
    const reason = 'the app is not answering: it is busy or frozen. Try again shortly; other apps are not affected.';
    return new Line(connection, reason, () => isStopped(this.pid));
  }

  async #introduce(): Promise<void> {
    const orEmpty = orElse('');
    const [name, version, address] = await Promise.all([
      this.root.property<string>('Application', 'ToolkitName').catch(orEmpty),
      this.root.property<string>('Application', 'Version').catch(orEmpty),
      this.root.ask<string>('Application', 'GetApplicationBusAddress').catch(orEmpty),
    ]);
    this.metAt = performance.now();
    this.toolkit = toolkitOf(name, version, this.pid);
    if (address) await this.#connectDirectly(address).catch(orEmpty);
    // Chromium builds its tree only once it has been asked what a screen reader would ask.
    if (this.toolkit === 'chromium') {
      const tops = [this.root, ...(await this.root.children())];
      await Promise.all(tops.flatMap((top) => [top.attributes(), top.labels()]));
    }
  }

  /** The app's own socket spares each call two trips through the bus. A sandboxed app's is out of reach. */
  async #connectDirectly(address: string): Promise<void> {
    const line = this.#lineOn(new Connection(address, 'peer'));
    try {
      await line.call(this.root.message('Accessible', 'GetRole'));
    } catch (error) {
      line.connection.close();
      throw error;
    }
    this.#line = line;
    this.actionLines = new ActionLines(this.root, () => this.#lineOn(new Connection(address, 'peer')));
  }
}
