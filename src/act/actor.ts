import type { MutexInterface } from 'async-mutex';
import type { Change, Match } from '../model/results.ts';
import type { SystemWindow } from '../model/window.ts';
import type { Mode } from '../model/vocabulary.ts';
import type { Eyes } from '../perceive/eyes.ts';
import type { Platform } from '../platform/platform.ts';
import type { Pass } from '../safety/gate.ts';
import type { Identity } from '../safety/identity.ts';
import type { Policy } from '../safety/policy.ts';
import type { Secrets } from '../safety/secrets.ts';
import type { Tracer } from '../safety/trace.ts';
import type { Route } from './routes.ts';
import type { Shield } from './shield.ts';
import type { Transaction } from './transaction.ts';

/** What all clients of one desktop share. */
export interface Stage {
  /** Unconfined, for giving the person back what was theirs. Nothing read from it may be reported. */
  platform: Platform;
  /** Whose turn it is to act. */
  turn: MutexInterface;
  shield: Shield;
  /** Tells the person that their pointer and keyboard are in use. Returns how to take the banner down. */
  announce(note: string): Promise<() => Promise<void>>;
}

/** One client, as the action path sees it. */
export interface Actor {
  stage: Stage;
  eyes: Eyes;
  policy: Policy;
  secrets: Secrets;
  tracer: Tracer;
  identity(): Promise<Identity>;
  enterGate(): Promise<Pass>;
  /** Set while this client holds the turn for several actions. */
  transaction?: Transaction;
}

export interface ActionOptions {
  mode?: Mode;
  /** How long to wait for the target to be there and enabled. */
  timeoutMs?: number;
  /** The geometry token of `list_displays`. The action is refused if the displays have changed since. */
  expectGeometry?: string;
  /** Why. It is shown in the trace, and to the person during real input. */
  note?: string;
  signal?: AbortSignal;
}

export interface ActionResult {
  /** `unconfirmed` means sent, with no change observed. A failure is thrown. */
  outcome: 'confirmed' | 'unconfirmed';
  /** What was done, such as `clicked button "Save" e12`. */
  summary: string;
  /** The most intrusive route that was needed. Absent if none was. */
  route?: Route;
  /** The person's pointer, focus and stacking order were left alone. */
  background: boolean;
  target?: Match;
  window?: string;
  changes: Change[];
  notes: string[];
  /** The file that holds the whole record. Absent if it could not be written, as on a full disk. */
  trace?: string;
}

/** Stands for whatever is in no window: the desktop itself, a panel, a dock. */
export const DESKTOP: SystemWindow = {
  handle: 0,
  pid: 0,
  app: { name: 'the desktop', id: 'desktop', aliases: [] },
  title: 'desktop',
  bounds: { x: 0, y: 0, width: 0, height: 0 },
  kind: 'window',
  modal: false,
  focused: false,
  minimized: false,
  onScreen: true,
};
