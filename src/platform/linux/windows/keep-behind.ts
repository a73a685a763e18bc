// Keeps an app's windows from taking the keyboard or the top from the person. There are three defences:
// 1. A new window is marked as not wanting the focus before it is shown (new-windows.ts).
// 2. A window that takes the focus or the top anyway has to give it back at once.
// 3. A key pressed in between is held by the server, and delivered once the focus is back (persons-devices.ts).
import type { SystemWindow } from '../../../model/window.ts';
import type { Unsubscribe } from '../../platform.ts';
import type { AppCatalog } from '../apps/catalog.ts';
import type { XConnection } from '../x11/connection.ts';
import { helperWindow, isSameClient, syncWindowManager } from '../x11/helper-window.ts';
import { EventMask, type XEvent } from '../x11/protocol.ts';
import { clientWithFocus, ifGone, stackedClients, VIEWABLE } from './clients.ts';
import { identityOf, type Identity } from './describe.ts';
import { Intent } from './intent.ts';
import { activate, raise } from './manage.ts';
import { declineFocus } from './new-windows.ts';
import { beforeSuspension, PersonsDevices } from './persons-devices.ts';

export type Belongs = (window: Pick<SystemWindow, 'pid' | 'app'>) => boolean;

interface Hold {
  belongs: Belongs;
  lostMs: number;
}

interface Scene {
  /** The window with the core focus, which may be a child of the client. */
  focus: number;
  revertTo: number;
  client: number | undefined;
  /** Front to back. */
  stack: number[];
}

const MOST_OWNERS = 8;

function inFrontOf(client: number | undefined, stack: number[]): number[] {
  return stack.slice(0, Math.max(0, stack.indexOf(client!)));
}

/** The windows that have come in front of the one that had the focus. */
function risenSince({ client, stack: before }: Scene, stack: number[]): number[] {
  return inFrontOf(client, stack).filter((other) => !inFrontOf(client, before).includes(other));
}

export class FocusKeeper {
  readonly #x: XConnection;
  readonly #catalog: AppCatalog;
  readonly #devices: PersonsDevices;
  readonly #intent: Intent;
  readonly #atoms: { active: number; stacking: number; helper: number };
  readonly #holds = new Set<Hold>();
  /** What to undo for each window whose keys are trapped, and for the root. */
  readonly #watched = new Map<number, Unsubscribe[]>();
  /** As the person left it. */
  #theirs?: Scene;
  #alertedAt?: number;
  #lostAt?: number;
  #thefts = 0;
  #queue = Promise.resolve();
  #reviewIsQueued = false;

  static async create(x: XConnection, catalog: AppCatalog): Promise<FocusKeeper> {
    const [devices, active, stacking, helper] = await Promise.all([
      PersonsDevices.create(x),
      x.atom('_NET_ACTIVE_WINDOW'),
      x.atom('_NET_CLIENT_LIST_STACKING'),
      helperWindow(x),
    ]);
    return new FocusKeeper(x, catalog, devices, { active, stacking, helper });
  }

  private constructor(
    x: XConnection,
    catalog: AppCatalog,
    devices: PersonsDevices,
    atoms: { active: number; stacking: number; helper: number },
  ) {
    this.#x = x;
    this.#catalog = catalog;
    this.#devices = devices;
    this.#intent = new Intent(x);
    this.#atoms = atoms;
    devices.onTrappedKey(async (window) => {
      await this.#review();
      return this.#theirs?.client && this.#theirs.client !== window ? this.#theirs : undefined;
    });
  }

  async hold(belongs: Belongs): Promise<() => Promise<number>> {
    const hold = { belongs, lostMs: 0 };
    await this.#inTurn(async () => {
      this.#holds.add(hold);
      if (this.#holds.size === 1) await this.#start();
    }).catch((error: unknown) => {
      this.#end(hold);
      throw error;
    });
    return async () => {
      if (!this.#holds.has(hold)) return Math.ceil(hold.lostMs);
      await this.#review();
      await this.#inTurn(async () => this.#end(hold));
      return Math.ceil(hold.lostMs);
    };
  }

  async #start(): Promise<void> {
    const x = this.#x;
    this.#watched.set(x.root, [
      x.select(x.root, EventMask.SubstructureNotify | EventMask.PropertyChange, (event) => this.#hearRoot(event)),
      beforeSuspension(x, () => this.#holds.forEach((hold) => this.#end(hold))),
      ...this.#intent.follow(this.#devices, this.#atoms.active, () => this.#theirs?.client),
    ]);
    this.#adopt(await this.#look());
    await x.sync();
  }

  #end(hold: Hold): void {
    this.#count(this.#lostAt === undefined ? undefined : performance.now());
    this.#holds.delete(hold);
    if (this.#holds.size > 0) return;
    for (const window of this.#watched.keys()) this.#unwatch(window);
    this.#theirs = this.#lostAt = this.#alertedAt = undefined;
    this.#intent.forget();
    this.#thefts = 0;
  }

  /** Whose a window is gets asked only when it takes something, so that a hold costs few requests. */
  #adopt(scene: Scene): void {
    if (this.#theirs && scene.client !== this.#theirs.client) this.#intent.forget();
    this.#theirs = scene;
    for (const client of scene.stack) if (client !== scene.client) this.#watch(client);
    // The person's keys must never wait for us in their own window.
    if (scene.client) this.#unwatch(scene.client);
  }

  #watch(window: number, ...more: Unsubscribe[]): void {
    const undo = this.#watched.get(window) ?? [
      this.#devices.trapKeys(window),
      this.#x.select(window, EventMask.FocusChange, (event) => event.name === 'FocusIn' && this.#alert()),
    ];
    this.#watched.set(window, [...undo, ...more]);
  }

  #unwatch(window: number): void {
    for (const undo of this.#watched.get(window) ?? []) undo();
    this.#watched.delete(window);
  }

  #hearRoot(event: XEvent): void {
    const window = event.wid!;
    if (event.name === 'PropertyNotify') {
      if (event.atom === this.#atoms.stacking || event.atom === this.#atoms.active) this.#alert();
    } else if (event.name === 'DestroyNotify') this.#unwatch(window);
    else if (event.overrideRedirect || isSameClient(this.#x, window, this.#atoms.helper)) return;
    else if (event.name === 'CreateNotify') {
      const isKept = (): Promise<boolean> => this.#isClaimed(window);
      // It may have the number of a window that has closed.
      this.#unwatch(window);
      this.#watch(window, declineFocus(this.#x, window, isKept));
    } else if (event.name === 'ReparentNotify') this.#watch(window);
    else if (event.name === 'MapNotify' || event.name === 'ConfigureNotify') this.#alert();
  }

  #alert(): void {
    this.#alertedAt ??= performance.now();
    if (!this.#reviewIsQueued) void this.#review();
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  /** Never fails: a window that closes halfway brings events, and so another review. */
  #review(): Promise<void> {
    this.#reviewIsQueued = true;
    return this.#inTurn(async () => {
      const since = this.#alertedAt ?? performance.now();
      this.#alertedAt = undefined;
      this.#reviewIsQueued = false;
      if (!this.#theirs) return;
      if (!(await this.#defend(since))) return this.#count(undefined);
      // Only a look that finds nothing taken ends the count, and a window manager that refuses is not asked forever.
      this.#count((await this.#defend(since)) ? performance.now() : undefined);
    }).catch(() => {});
  }

  #count(stillLostAt: number | undefined): void {
    if (this.#lostAt !== undefined) for (const hold of this.#holds) hold.lostMs += performance.now() - this.#lostAt;
    this.#lostAt = stillLostAt;
  }

  /** Takes back what has been taken, and says whether there was any. */
  async #defend(since: number): Promise<boolean> {
    const x = this.#x;
    const theirs = this.#theirs!;
    const now = await this.#look();
    const risen = risenSince(theirs, now.stack);
    const taker = now.client === theirs.client ? undefined : now.client;
    for (const client of now.stack) if (!theirs.stack.includes(client)) this.#watch(client);
    if (!taker && risen.length === 0) {
      if (now.client) this.#adopt(now);
      return false;
    }

    const [attributes, ...areIntruders] = await Promise.all([
      theirs.client ? x.call('GetWindowAttributes', theirs.client).catch(ifGone) : undefined,
      ...[taker, ...risen].map((client) => client !== undefined && this.#intrudes(client)),
    ]);
    const [tookFocus, ...tookTop] = areIntruders;
    if (attributes?.mapState !== VIEWABLE || (taker && !tookFocus)) {
      this.#adopt(now);
      return false;
    }
    if (!tookFocus && !tookTop.includes(true)) return false;

    this.#lostAt ??= since;
    if (tookFocus) {
      await x.call('SetInputFocus', theirs.focus, theirs.revertTo).catch(() => {
        x.send('SetInputFocus', theirs.client!, theirs.revertTo);
      });
    }
    // KWin takes the focus away again until it has been asked itself.
    const isInsistent = tookFocus && this.#thefts++ > 0;
    if (isInsistent) await activate(x, theirs.client!);
    if (isInsistent || tookTop.includes(true)) {
      const wasInFront = inFrontOf(theirs.client, theirs.stack).filter((client) => now.stack.includes(client));
      for (const client of [theirs.client!, ...wasInFront.toReversed()]) await raise(x, client);
      await syncWindowManager(x);
    }
    return true;
  }

  async #look(): Promise<Scene> {
    const [stack, { focus, revertTo }] = await Promise.all([stackedClients(this.#x), this.#x.call('GetInputFocus')]);
    // A window gets the focus before the window manager lists it.
    const known = [...new Set([...stack, ...this.#watched.keys()])].filter((window) => window !== this.#x.root);
    return { focus, revertTo, stack, client: await clientWithFocus(this.#x, focus, known) };
  }

  /** Whether a hold claims the window or its owner. A dialog of the person's own window is theirs. */
  async #isClaimed(window: number): Promise<boolean> {
    let owners = 0;
    const family: Pick<SystemWindow, 'pid' | 'app'>[] = [];
    for (let member: number | undefined = window; member && member !== this.#x.root && owners++ < MOST_OWNERS;) {
      if (member === this.#theirs?.client) return false;
      const identity: Identity | undefined = await identityOf(this.#x, this.#catalog, member).catch(ifGone);
      if (identity) family.push(...this.#catalog.possibleApps(identity).map((app) => ({ pid: identity.pid, app })));
      member = identity?.owner;
    }
    return [...this.#holds].some(({ belongs }) => family.some((member) => belongs(member)));
  }

  /** It is claimed, and the person did not go there themselves. */
  async #intrudes(client: number): Promise<boolean> {
    const theirs = this.#theirs!;
    if (!(await this.#isClaimed(client))) return false;
    return !(await this.#intent.explains({
      from: theirs.client,
      to: client,
      isNew: !theirs.stack.includes(client),
      hasRisenIn: (stack) => risenSince(theirs, stack).includes(client),
    }));
  }
}
