// A frozen app gets to its paste keys when it wakes, and by then the clipboard is the person's again.
import { sleep } from '../../../model/time.ts';
import type { Borrower } from '../../platform.ts';
import { caughtUp } from '../input/barrier.ts';
import { ifGone, pidOf } from '../windows/clients.ts';
import type { XConnection } from '../x11/connection.ts';
import { helperWindow, isSameClient } from '../x11/helper-window.ts';

/** On the selection's owner, where another deskhand that takes the selection over finds it. */
const PROPERTY = '_DESKHAND_LATE_PASTES';
const PING_MS = 60_000;
const FROZEN_MS = 200;
/** An app that has woken asks within this time, and may ask in several formats. */
const GRACE_MS = 1000;

export async function belongsTo(x: XConnection, requestor: number, { handle, pid }: Borrower): Promise<boolean> {
  return isSameClient(x, requestor, handle) || (pid !== 0 && (await pidOf(x, requestor).catch(ifGone)) === pid);
}

/** The apps that were sent paste keys and have yet to act on them. */
export class LatePastes {
  readonly #x: XConnection;
  /** With what to call when that app asks. */
  readonly #due = new Map<Borrower, () => void>();

  constructor(x: XConnection) {
    this.#x = x;
  }

  async expect(borrower: Borrower): Promise<void> {
    const asked = new Promise<void>((resolve) => this.#due.set(borrower, resolve));
    // A browser answers pings while its page is stuck.
    (borrower.pastesApart ? asked : Promise.resolve()).then(() => this.#outlast(borrower)).catch(() => {});
    await this.#publish();
  }

  /** Takes note of a request for the content, and tells whether it may be a late paste. */
  async include(requestor: number): Promise<boolean> {
    const verdicts = [...this.#due].map(async ([borrower, onAsked]) => {
      const isIts = await belongsTo(this.#x, requestor, borrower);
      if (isIts) onAsked();
      return isIts;
    });
    return (await Promise.all(verdicts)).includes(true);
  }

  /** Replaces them by those that the selection's owner knows of. */
  async inherit(owner: number): Promise<void> {
    const numbers = await this.#knownTo(owner);
    await this.forget();
    while (numbers.length >= 3) {
      const [handle = 0, pid = 0, apart] = numbers.splice(0, 3);
      await this.expect({ handle, pid, pastesApart: apart === 1 });
    }
  }

  /** Whether one of them is frozen now, and that owner would serve it. */
  async threaten(owner: number): Promise<boolean> {
    if (this.#due.size === 0 || (await this.#knownTo(owner)).length > 0) return false;
    const answers = [...this.#due.keys()].map(({ handle }) => caughtUp(this.#x, handle, FROZEN_MS));
    return (await Promise.all(answers)).includes(false);
  }

  async forget(): Promise<void> {
    if (this.#due.size === 0) return;
    this.#due.clear();
    await this.#publish();
  }

  async #knownTo(owner: number): Promise<number[]> {
    return (owner && (await this.#x.numbers(owner, PROPERTY).catch(ifGone))) || [];
  }

  async #outlast(borrower: Borrower): Promise<void> {
    // An app may read a ping ahead of the keys that it then gets stuck on, so one answer is not enough.
    await this.#awake(borrower);
    await sleep(GRACE_MS);
    await this.#awake(borrower);
    if (this.#due.delete(borrower)) await this.#publish();
  }

  async #awake(borrower: Borrower): Promise<void> {
    while (this.#due.has(borrower) && !(await caughtUp(this.#x, borrower.handle, PING_MS)));
  }

  async #publish(): Promise<void> {
    const numbers = [...this.#due.keys()].flatMap(({ handle, pid, pastesApart }) => [handle, pid, Number(pastesApart)]);
    await this.#x.setProperty(await helperWindow(this.#x), PROPERTY, 'CARDINAL', numbers);
  }
}
