import { fork, type ChildProcess } from 'node:child_process';
import { DeskhandError } from '../../../model/errors.ts';
import { programPath } from '../../../model/programs.ts';
import { withDeadline } from '../../../model/time.ts';
import type { Borrower, Clipboard, ClipboardLoan } from '../../platform.ts';
import { childEnvironment } from '../../child-environment.ts';
import type { XConnection } from '../x11/connection.ts';
import type { XDisplay } from '../x11/display.ts';
import type { HolderReply, HolderRequest } from './holder.ts';
import { readText } from './reader.ts';

/** Saving a large picture in each of its formats takes its owner a while. */
const HOLDER_MS = 30_000;

export class X11Clipboard implements Clipboard {
  readonly #display: XDisplay;
  #holder?: HolderProcess;
  #loans = 0;

  constructor(display: XDisplay) {
    this.#display = display;
  }

  async readText(): Promise<string | undefined> {
    return readText(await this.#display.connection());
  }

  async writeText(text: string): Promise<void> {
    await (await this.#runningHolder()).ask({ do: 'write', text });
  }

  async lend(text: string, borrower: Borrower): Promise<ClipboardLoan> {
    const holder = await this.#runningHolder();
    const loan = ++this.#loans;
    const giveBack = (pasteDue?: boolean): Promise<void> => holder.ask({ do: 'giveBack', loan, pasteDue });
    await holder.ask({ do: 'lend', text, borrower, loan }).catch((error: unknown) => {
      // After a timeout the loan may still come about.
      giveBack(false).catch(() => {});
      throw error;
    });
    return { fetched: () => holder.ask({ do: 'fetched', loan }), giveBack };
  }

  /** The holder gives back what is still on loan, and stays for as long as it has content. */
  close(): void {
    this.#holder?.leave();
  }

  async #runningHolder(): Promise<HolderProcess> {
    const x = await this.#display.connection();
    if (this.#holder?.serves(x)) return this.#holder;
    this.#holder?.leave();
    return (this.#holder = new HolderProcess(x));
  }
}

class HolderProcess {
  readonly #x: XConnection;
  readonly #child: ChildProcess;
  readonly #pending = new Map<number, (failure: HolderReply['failure']) => void>();
  #lastId = 0;

  constructor(x: XConnection) {
    this.#x = x;
    this.#child = fork(programPath('clipboard-holder'), {
      // Some hosts run deskhand on their own Electron.
      env: { ...childEnvironment(x.env), ELECTRON_RUN_AS_NODE: '1' },
      execArgv: [],
      cwd: '/',
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    this.#child.on('message', ({ id, failure }: HolderReply) => this.#pending.get(id)?.(failure));
    const reason = "the clipboard's helper process has ended. Try again, or run diagnose.";
    for (const event of ['error', 'disconnect']) {
      this.#child.on(event, () => this.#pending.forEach((settle) => settle({ code: 'unsupported', reason })));
    }
    // While an answer is due, its deadline keeps Node running.
    this.#child.unref();
    this.#child.channel?.unref();
  }

  serves(x: XConnection): boolean {
    return x === this.#x && this.#child.connected;
  }

  ask(request: HolderRequest): Promise<void> {
    const id = ++this.#lastId;
    const answered = new Promise<void>((resolve, reject) => {
      this.#pending.set(id, (failure) =>
        failure ? reject(new DeskhandError(failure.code, failure.reason)) : resolve(),
      );
    });
    this.#child.send({ id, request });
    const silence = 'the clipboard did not answer. Try again, or copy something smaller.';
    return withDeadline(answered, HOLDER_MS, silence).finally(() => this.#pending.delete(id));
  }

  leave(): void {
    if (this.#child.connected) this.#child.disconnect();
  }
}
