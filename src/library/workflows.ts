import { ignoring } from '../model/errors.ts';
import { quote } from '../model/quote.ts';
import { describeChange, type Change } from '../model/results.ts';
import type { SystemWindow } from '../model/window.ts';
import { Look } from '../perceive/look.ts';
import type { Platform } from '../platform/platform.ts';
import { adaptersIn, suits } from '../workflow/adapters.ts';
import type { Whereabouts } from '../workflow/items.ts';
import type { Client } from './client.ts';

/** What running and recording several steps needs of a client. */
export class Workflows {
  readonly #client: Client;
  readonly #mentioned = new Set<string>();

  constructor(client: Client) {
    this.#client = client;
  }

  get system(): Platform['system'] {
    return this.#client.eyes.platform.system;
  }

  get whereabouts(): Whereabouts {
    const { cwd, env } = this.#client.eyes;
    return { cwd, env };
  }

  /** A secret may be standing in an ordinary field, so no picture is to be kept. */
  get secretsMayShow(): boolean {
    return this.#client.secrets.mayShow;
  }

  /** Fails as an action would, with nothing done. */
  async checkMayAct(): Promise<void> {
    this.#client.policy.checkMayAct();
    (await this.#client.enterGate()).leave(false);
  }

  checkSecret(name: string): void {
    this.#client.secrets.value(name);
  }

  /** The open windows, and the one that is being worked in. */
  async survey(): Promise<{ windows: SystemWindow[]; current?: SystemWindow }> {
    const look = await Look.take(this.#client.eyes);
    const worked = async (): Promise<SystemWindow> => look.choose(undefined).named;
    const current = look.eyes.viewpoint.isSet ? await worked().catch(ignoring('stale')) : undefined;
    return { windows: look.windows, current };
  }

  idOf(window: SystemWindow): string {
    return this.#client.eyes.refs.windowId(window);
  }

  /** Puts the net changes of a run in the trace, and names the file if it could be written. */
  trace(outcome: string, changes: Change[]): string | undefined {
    return this.#client.tracer.record({ tool: 'run_steps', outcome, diff: changes.map(describeChange).join('\n') });
  }

  /** A line that names the adapters for the app being worked in, the first time that it is. */
  async mentionAdapters(): Promise<string[]> {
    const { policy, eyes } = this.#client;
    const app = policy.readOnly ? undefined : (await this.survey()).current?.app;
    if (!app || this.#mentioned.has(app.id)) return [];
    this.#mentioned.add(app.id);
    const adapters = [...adaptersIn(eyes.env)].filter(([name]) => suits(name, app));
    if (adapters.length === 0) return [];
    const [{ readWorkflow }, { signatureOf }] = await Promise.all([
      import('../workflow/format.ts'),
      import('../workflow/parameters.ts'),
    ]);
    const usage = async ([name, file]: [string, string]): Promise<string> =>
      `${quote(name)} (${signatureOf(readWorkflow(file))})`;
    // One with a mistake in it is named all the same: running it tells the line.
    const usages = await Promise.all(adapters.map((adapter) => usage(adapter).catch(() => quote(adapter[0]))));
    return [`workflows for run_steps: ${usages.join(', ')}`];
  }
}
