// Keeps our own devices for a run of actions, since every app must take note when they come and go, but no longer.
import { EventMask } from '../x11/protocol.ts';
import { relayKeys } from './chromium.ts';
import { remindWindowManager } from './family.ts';
import { Lease } from './lease.ts';
import type { Rig } from './route.ts';
import { Seats } from './seats.ts';
import { isNewLayout, watchMap } from './xkb.ts';

const IDLE_MS = 30_000;
/** Once the person is typing into an app that needs our help for that. */
const HURRIED_MS = 2000;
const QUIET_MS = 300;
const RETRY_MS = 5000;

export class Background {
  readonly #rig: Rig;
  #open: { lease: Lease; stop: () => Promise<void> } | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #users = 0;
  #patienceMs = IDLE_MS;
  #timer: NodeJS.Timeout | undefined;

  constructor(rig: Rig) {
    this.#rig = rig;
    rig.wire.x.onClose(() => void this.close());
  }

  /** Each call that succeeds is paired with one of `leave`. */
  enter(): Promise<Lease> {
    return this.#inTurn(async () => {
      this.#open ??= await this.#start();
      this.#users++;
      return this.#open.lease;
    });
  }

  leave(): void {
    this.#users--;
    this.#schedule();
  }

  /** Before real input, whose menus and keys belong to the person's devices. */
  standBack(): void {
    this.#open?.lease.standBack();
  }

  /** Devices that a busy app may still ask about are left to the janitor. */
  close(): Promise<void> {
    return this.#inTurn(async () => {
      clearTimeout(this.#timer);
      await this.#retire().catch(() => undefined);
      await this.#open?.stop();
      this.#open = undefined;
    });
  }

  async #start(): Promise<{ lease: Lease; stop: () => Promise<void> }> {
    const { wire } = this.#rig;
    const { x } = wire;
    this.#patienceMs = IDLE_MS;
    const stopRelay = await relayKeys(x.env, () => {
      if (this.#patienceMs === HURRIED_MS) return;
      this.#patienceMs = HURRIED_MS;
      this.#schedule();
    });
    try {
      const [active, seats] = await Promise.all([
        x.atom('_NET_ACTIVE_WINDOW'),
        wire.atomically(() => Seats.create(this.#rig)),
      ]);
      const lease = new Lease(this.#rig, seats);
      wire.post(watchMap(wire));
      const unselect = x.select(x.root, EventMask.PropertyChange, ({ atom }) => {
        // A window that closes under our focus, or an app that moves it, still misleads the window manager.
        if (atom === active) wire.atomically(() => remindWindowManager(x)).catch(() => undefined);
      });
      const unlisten = x.onEvent((event) => isNewLayout(wire, event) && lease.followLayout().catch(() => undefined));
      return { lease, stop: () => stopRelay().finally(unselect).finally(unlisten) };
    } catch (error) {
      await stopRelay();
      throw error;
    }
  }

  async #retire(): Promise<void> {
    const { wire } = this.#rig;
    if (!this.#open) return;
    const { lease, stop } = this.#open;
    await wire.atomically(() => lease.end());
    if (!(await lease.seats.remove(QUIET_MS))) return;
    this.#open = undefined;
    await stop();
  }

  #schedule(delayMs = this.#patienceMs): void {
    const retire = async (): Promise<void> => {
      if (this.#users > 0 || !this.#open) return;
      if (!(await this.#open.lease.keepsMenuOpen())) await this.#retire();
      if (this.#open) this.#schedule(Math.max(this.#patienceMs, RETRY_MS));
    };
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#inTurn(retire).catch(() => undefined), delayMs).unref();
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => undefined);
    return result;
  }
}
