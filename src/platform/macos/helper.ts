// A helper process, seen from deskhand: started when needed, and again after it has crashed or missed a deadline.
import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Environment } from '../../model/environment.ts';
import { DeskhandError, hasCode } from '../../model/errors.ts';
import { programPath } from '../../model/programs.ts';
import { quote } from '../../model/quote.ts';
import { withDeadline } from '../../model/time.ts';
import { childEnvironment } from '../child-environment.ts';
import type { Message, Operations, Request, Streams } from './protocol.ts';

type StreamParts<Name extends keyof Streams> = Streams[Name] extends (
  emit: infer Listener,
  ...args: infer Args
) => unknown
  ? [listener: Listener, ...args: Args]
  : never;

interface Subscription {
  request: Request;
  listener: (value: unknown) => void;
}

export interface HelperOptions {
  /** Longer than any wait for an app, so that missing it means that the helper itself is stuck. */
  deadlineMs: number;
  /** It exits after this long with nothing to do, to give back its memory. */
  idleMs?: number;
  /** It may have work to finish after deskhand has gone, so it is never killed for being slow to exit. */
  lingers?: boolean;
}

/** The helper died during a request. Its code is `timeout`, as the request may have taken effect and must not be repeated. */
export class HelperLost extends DeskhandError {}

/** A guard or a loan ends with its process. These carry on in the next one. */
const RESUMED: ReadonlySet<keyof Streams> = new Set(['watchWindows', 'watchTree', 'observe']);
const RESUME_AFTER_MS = 500;
const EXIT_MS = 3000;

export class Helper {
  private child?: ChildProcess;
  private pending?: { resolve(value: unknown): void; reject(error: Error): void };
  private queue: Promise<unknown> = Promise.resolve();
  private timer?: NodeJS.Timeout;
  private readonly subscriptions = new Map<number, Subscription>();
  private serial = 0;
  private readonly env: Environment;
  private readonly options: HelperOptions;

  constructor(env: Environment, options: HelperOptions) {
    this.env = env;
    this.options = options;
  }

  get running(): boolean {
    return this.child !== undefined;
  }

  call<Name extends keyof Operations>(
    name: Name,
    ...args: Parameters<Operations[Name]>
  ): Promise<ReturnType<Operations[Name]>> {
    return this.inTurn(() => this.request({ kind: 'call', name, args })) as Promise<ReturnType<Operations[Name]>>;
  }

  async subscribe<Name extends keyof Streams>(
    name: Name,
    ...[listener, ...args]: StreamParts<Name>
  ): Promise<() => Promise<void>> {
    const stream = ++this.serial;
    const request: Request = { kind: 'start', stream, name, args };
    await this.inTurn(async () => {
      await this.start();
      this.subscriptions.set(stream, { request, listener: listener as Subscription['listener'] });
      await this.exchange(request).catch((error: unknown) => {
        this.subscriptions.delete(stream);
        throw error;
      });
    });
    return async () => {
      if (!this.subscriptions.delete(stream)) return;
      // If this fails, the stream has ended with its process.
      await this.inTurn(async () => this.child && this.exchange({ kind: 'stop', stream })).catch(() => {});
    };
  }

  /** The helper undoes what it has done before it exits. */
  close(): Promise<void> {
    this.subscriptions.clear();
    return this.inTurn(async () => {
      const child = this.child;
      if (!child) return;
      this.child = undefined;
      const exited = once(child, 'exit');
      if (child.connected) child.disconnect();
      await withDeadline(exited, EXIT_MS, 'the helper did not exit.').catch(
        () => this.options.lingers || child.kill('SIGKILL'),
      );
    });
  }

  /** One request at a time, so that a deadline measures only its own request. */
  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.queue.then(() => {
      clearTimeout(this.timer);
      return work();
    });
    this.queue = result.catch(() => {}).then(() => this.rest());
    return result;
  }

  private rest(): void {
    const { idleMs } = this.options;
    const listening = this.subscriptions.size > 0;
    this.child?.channel?.[listening ? 'ref' : 'unref']();
    clearTimeout(this.timer);
    if (this.child && !listening && idleMs) this.timer = setTimeout(() => void this.close(), idleMs).unref();
    if (!this.child && listening)
      this.timer = setTimeout(() => void this.inTurn(() => this.start()).catch(() => {}), RESUME_AFTER_MS);
  }

  private async request(request: Request): Promise<unknown> {
    await this.start();
    return this.exchange(request);
  }

  private async start(): Promise<void> {
    if (this.child) return;
    const stdio = ['ignore', 'ignore', 'pipe', 'ipc'] as const;
    // Hosts built on Electron run their servers with their own program, which this variable turns into Node.
    const env = { ...childEnvironment(this.env), ELECTRON_RUN_AS_NODE: '1' };
    const child = fork(programPath('macos-helper'), {
      env,
      execArgv: [],
      serialization: 'advanced',
      stdio: [...stdio],
    });
    this.child = child;
    let lastWords = '';
    child.stderr?.on('data', (text: Buffer) => (lastWords = (lastWords + text.toString()).slice(-300)));
    (child.stderr as { unref?(): void } | null)?.unref?.();
    child.unref();
    child.on('message', (message: Message) => this.child === child && this.receive(message));
    child.on('error', (error) => this.lose(child, 'unsupported', `could not run (${error.message})`));
    child.on('exit', (status, signal) => {
      const words = lastWords.trim() && `: ${quote(lastWords.trim())}`;
      this.lose(child, 'timeout', `crashed (${signal ?? `status ${status}`}${words})`);
    });
    for (const [stream, { request }] of this.subscriptions) {
      await this.exchange(request).catch((error: unknown) => {
        if (!hasCode(error, 'timeout') || error instanceof HelperLost) this.subscriptions.delete(stream);
        if (error instanceof HelperLost) throw error;
      });
    }
  }

  private async exchange(request: Request): Promise<unknown> {
    const child = this.child!;
    const deadline = setTimeout(() => this.lose(child, 'timeout', 'got no answer from macOS'), this.options.deadlineMs);
    try {
      return await new Promise((resolve, reject) => {
        this.pending = { resolve, reject };
        // A failure to send means that it has exited, which is reported on its own.
        child.send(request, () => {});
      });
    } finally {
      clearTimeout(deadline);
      this.pending = undefined;
    }
  }

  private receive(message: Message): void {
    if (message.kind === 'event') this.subscriptions.get(message.stream)?.listener(message.value);
    else if (message.kind === 'result') this.pending?.resolve(message.value);
    else this.pending?.reject(new DeskhandError(message.code, message.reason));
  }

  private lose(child: ChildProcess, code: 'timeout' | 'unsupported', what: string): void {
    if (this.child !== child) return;
    this.child = undefined;
    child.kill('SIGKILL');
    for (const [stream, { request }] of this.subscriptions)
      if (request.kind !== 'start' || !RESUMED.has(request.name)) this.subscriptions.delete(stream);
    const next =
      'An action may have taken effect, and earlier refs are stale. Take a new snapshot before trying again.';
    this.pending?.reject(new HelperLost(code, `deskhand's macOS helper ${what}. ${next}`));
    this.rest();
  }
}
