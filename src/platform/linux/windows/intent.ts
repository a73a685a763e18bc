// Tells a person who switches windows from a window that pushes itself forward.
import type { Unsubscribe } from '../../platform.ts';
import type { XConnection } from '../x11/connection.ts';
import { syncWindowManager } from '../x11/helper-window.ts';
import { clientIn, ifGone, stackedClients } from './clients.ts';
import { FROM_PAGER } from './manage.ts';
import type { Gesture, PersonsDevices } from './persons-devices.ts';

/** How long after a gesture a change of focus is put down to it. */
const GESTURE_MS = 500;

interface Move {
  from: number | undefined;
  to: number;
  isNew: boolean;
  hasRisenIn(stack: number[]): boolean;
}

export class Intent {
  readonly #x: XConnection;
  #gestures: Partial<Record<Gesture, number>> = {};
  #clicked?: Promise<number | undefined>;
  #chosen?: number;

  constructor(x: XConnection) {
    this.#x = x;
  }

  /** Task bars' requests arrive while the root's substructure is selected. `activation` is their atom. */
  follow(devices: PersonsDevices, activation: number, current: () => number | undefined): Unsubscribe[] {
    return [
      devices.onGesture((gesture) => {
        this.#gestures[gesture] = performance.now();
        if (gesture === 'click') this.#clicked = this.#clientUnderPointer().catch(() => undefined);
      }),
      this.#x.onEvent(({ message_type: type, data, wid }) => {
        if (type !== activation || data?.[0] !== FROM_PAGER || wid === current()) return;
        this.#chosen = wid;
        // The focus may go to that window's dialog instead.
        this.#gestures.shortcut = performance.now();
      }),
    ];
  }

  /** A gesture explains one switch. */
  forget(): void {
    this.#gestures = {};
    this.#chosen = undefined;
  }

  async explains(move: Move): Promise<boolean> {
    if (move.to === this.#chosen) return true;
    // Nobody can have picked a window that has only just appeared.
    if (move.isNew) return false;
    if (this.#isRecent('shortcut') || (this.#isRecent('click') && (await this.#clicked) !== move.from)) return true;
    // Where the focus follows the mouse, it moves without a change of order.
    if (!this.#isRecent('motion') || (await this.#clientUnderPointer()) !== move.to) return false;
    // A window manager tells of a new order only after it has moved the focus.
    await syncWindowManager(this.#x);
    return !move.hasRisenIn(await stackedClients(this.#x));
  }

  #isRecent(gesture: Gesture): boolean {
    return performance.now() - (this.#gestures[gesture] ?? -Infinity) < GESTURE_MS;
  }

  async #clientUnderPointer(): Promise<number | undefined> {
    const { child } = await this.#x.call('QueryPointer', this.#x.root);
    return child ? ((await clientIn(this.#x, child).catch(ifGone)) ?? child) : undefined;
  }
}
