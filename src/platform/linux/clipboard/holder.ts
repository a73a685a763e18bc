import { ignoring, type DeskhandError } from '../../../model/errors.ts';
import { sleep, withDeadline } from '../../../model/time.ts';
import type { Borrower } from '../../platform.ts';
import type { XConnection } from '../x11/connection.ts';
import { belongsTo, LatePastes } from './late-pastes.ts';
import { textContent, type SelectionOwner } from './owner.ts';
import { readEverything, readText, type Content } from './reader.ts';

export type HolderRequest =
  | { do: 'write'; text: string }
  | { do: 'lend'; text: string; borrower: Borrower; loan: number }
  | { do: 'fetched'; loan: number }
  | { do: 'giveBack'; loan: number; pasteDue?: boolean };

export interface HolderReply {
  id: number;
  failure?: Pick<DeskhandError, 'code' | 'reason'>;
}

const FETCH_MS = 2500;
/** Browsers ask several times for one paste. */
const QUIET_MS = 40;
/** A clipboard manager may take the selection back each time. */
const MOST_TAKEOVERS = 20;

interface Loan {
  id: number;
  borrower: Borrower;
  text: string;
  content: Content;
  saved: Content;
  /** By anyone: clipboard managers fetch at once, which is not the paste. */
  fetchedAt?: number;
  borrowersFetches: number;
  onPaste?: () => void;
}

/** What the holder process does for deskhand. */
export class Holder {
  readonly #x: XConnection;
  readonly #owner: SelectionOwner;
  readonly #late: LatePastes;
  #loan?: Loan;
  #takeoversLeft = 0;

  constructor(x: XConnection, owner: SelectionOwner) {
    this.#x = x;
    this.#owner = owner;
    this.#late = new LatePastes(x);
    owner.admits = (requestor, content) => this.#admits(requestor, content);
  }

  async serve(request: HolderRequest): Promise<void> {
    if (request.do === 'write') return this.#write(request.text);
    if (request.do === 'lend') return this.#lend(request.text, request.borrower, request.loan);
    if (request.loan !== this.#loan?.id) return;
    return request.do === 'fetched' ? this.#fetched(this.#loan) : this.giveBack(request.pasteDue);
  }

  async giveBack(pasteDue?: boolean): Promise<void> {
    const loan = this.#loan;
    if (!loan) return;
    const busyMs = (loan.fetchedAt ?? -Infinity) + QUIET_MS - performance.now();
    if (busyMs > 0) await sleep(busyMs);
    if (pasteDue ?? loan.borrowersFetches < (loan.borrower.peeks ? 2 : 1)) await this.#late.expect(loan.borrower);
    const isBack = await this.#owner.offer(loan.saved, () => this.#owner.content === loan.content);
    if (!isBack) await this.#reclaim(loan);
    this.#loan = undefined;
    this.#takeoversLeft = MOST_TAKEOVERS;
    await this.shelter();
  }

  /** Takes over what the person has copied while an app with a paste to do is frozen, so as to keep it from that app. */
  async shelter(): Promise<void> {
    if (this.#loan || this.#owner.content || this.#takeoversLeft === 0) return;
    const copier = await this.#owner.current();
    if (!copier || !(await this.#late.threaten(copier))) return;
    this.#takeoversLeft--;
    const content = await readEverything(this.#x).catch(ignoring('timeout', 'unsupported'));
    if (content?.size && !(await this.#takeFrom(copier, content))) await this.shelter();
  }

  /** False if someone else has copied since. */
  #takeFrom(owner: number, content: Content): Promise<boolean> {
    return this.#owner.offer(content, async () => (await this.#owner.current()) === owner);
  }

  /** Some clipboard managers take the selection over with whatever it held, which is nobody's copy. */
  async #reclaim({ text, saved }: Loan): Promise<void> {
    const taker = await this.#owner.current();
    if ((await readText(this.#x).catch(ignoring('timeout', 'unsupported'))) !== text) return;
    await this.#takeFrom(taker, saved);
  }

  async #write(text: string): Promise<void> {
    await this.#owner.offer(await textContent(this.#x, text, false));
    await this.#late.forget();
  }

  async #lend(text: string, borrower: Borrower, id: number): Promise<void> {
    const [content, from] = await Promise.all([textContent(this.#x, text, true), this.#owner.current()]);
    const held = this.#owner.content;
    if (!held) await this.#late.inherit(from);
    const saved = held && held === this.#loan?.content ? this.#loan.saved : (held ?? (await readEverything(this.#x)));
    this.#loan = { id, borrower, text, content, saved, borrowersFetches: 0 };
    // What is copied while the old content is being saved is the one to save.
    if (!(await this.#takeFrom(from, content))) await this.#lend(text, borrower, id);
  }

  async #admits(requestor: number, content: Content): Promise<boolean> {
    const loan = content === this.#loan?.content ? this.#loan : undefined;
    if (loan) loan.fetchedAt = performance.now();
    const [isLate, isBorrower] = await Promise.all([
      this.#late.include(requestor),
      loan && belongsTo(this.#x, requestor, loan.borrower),
    ]);
    if (!loan || !isBorrower) return !isLate;
    loan.borrowersFetches++;
    loan.onPaste?.();
    return true;
  }

  async #fetched(loan: Loan): Promise<void> {
    if (loan.borrowersFetches > 0) return;
    const reason = 'no app took the pasted text. Check that the field has the focus, or type with method "keys".';
    await withDeadline(new Promise<void>((resolve) => (loan.onPaste = resolve)), FETCH_MS, reason).catch(
      (error: unknown) => {
        if (loan.fetchedAt === undefined) throw error;
      },
    );
  }
}
