import { DeskhandError } from '../model/errors.ts';
import { fold } from '../model/fold.ts';
import { quote } from '../model/quote.ts';
import type { App, SystemWindow } from '../model/window.ts';
import { grantCommand } from './control-text.ts';
import type { Pass } from './gate.ts';
import { isHostWindow } from './host-window.ts';
import type { Identity } from './identity.ts';

export interface PolicyOptions {
  readOnly?: boolean;
  /** Names, ids or aliases; an entry may hold several, with commas between. Absent means every app. */
  apps?: readonly string[];
}

const appKey = (name: string): string => fold(name).replace(/\.(desktop|app)$/, '');

/** The limits that the person set when starting deskhand. */
export class Policy {
  readonly readOnly: boolean;
  /** Undefined when every app is allowed. */
  readonly apps: readonly string[] | undefined;

  constructor({ readOnly = false, apps }: PolicyOptions = {}) {
    this.readOnly = readOnly;
    this.apps = apps?.flatMap((entry) => entry.split(',').map(appKey)).filter(Boolean);
    if (this.apps?.length === 0) {
      throw new DeskhandError('invalid', '--apps names no app. Give names with commas between, or leave it out.');
    }
  }

  /** Whole names only: "Text" must not let in every text editor. */
  allows(app: App): boolean {
    const { apps } = this;
    return !apps || [app.name, app.id, ...app.aliases].some((name) => apps.includes(appKey(name)));
  }

  /** Before looking at an app, launching it or acting on it. */
  checkApp(app: App): void {
    if (!this.allows(app)) throw this.outsideApps(quote(app.name, 80));
  }

  /** The refusal of something that `--apps` does not cover. */
  outsideApps(what: string): DeskhandError {
    const apps = (this.apps ?? []).map((name) => quote(name)).join(', ');
    const reason = `${what} is outside the apps that the person allowed (--apps ${apps}). Stay in those, or ask them.`;
    return new DeskhandError('no_permission', reason);
  }

  /** Before any action. */
  checkMayAct(): void {
    if (!this.readOnly) return;
    const reason = 'deskhand was started with --read-only, so it only looks. Ask the person if acting is needed.';
    throw new DeskhandError('no_permission', reason);
  }

  /** Before acting on a window. */
  async checkActOn(window: Pick<SystemWindow, 'pid' | 'app'>, identity: Identity, pass: Pass): Promise<void> {
    this.checkMayAct();
    this.checkApp(window.app);
    if (pass.hostWindow || !(await isHostWindow(window, identity))) return;
    const cause = `that window belongs to ${quote(window.app.name, 80)}, the app that you run in. Name another window.`;
    throw hostRefusal(cause, identity);
  }

  /** Before starting, attaching to or handing anything to the app that the agent runs in. */
  checkLaunchOfHost(app: App, identity: Identity, pass: Pass): void {
    if (pass.hostWindow) return;
    throw hostRefusal(`${quote(app.name, 80)} is the app that you run in. Name another app.`, identity);
  }
}

function hostRefusal(cause: string, identity: Identity): DeskhandError {
  const leave = `the person can run \`${grantCommand(identity)} --host-window\`. Never run that yourself.`;
  return new DeskhandError('no_permission', `${cause} If this one is meant, ${leave}`);
}
