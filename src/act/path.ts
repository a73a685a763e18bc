// The one path of every action: gate, resolve, wait, route, act, settle, report.
import { DeskhandError, hasCode, toDeskhandError } from '../model/errors.ts';
import { describeChange, type Change } from '../model/results.ts';
import { MENU_ITEM_ROLES, type Role } from '../model/roles.ts';
import { listDisplays } from '../perceive/displays.ts';
import { outlineText } from '../perceive/snapshot.ts';
import type { TraceEntry } from '../safety/trace.ts';
import { DESKTOP, type ActionOptions, type ActionResult, type Actor } from './actor.ts';
import { Scene } from './scene.ts';
import { settle, type Expectation, type Settled } from './settle.ts';
import type { Subject } from './subject.ts';
import { inTurn } from './turn.ts';

/** What a verb says of what it did. */
export interface Deed {
  summary: string;
  subject?: Subject;
  /** Given by a verb that has read its effect back, or cannot. Otherwise any change confirms. */
  outcome?: ActionResult['outcome'];
  expect?: Expectation;
  /** Whatever is no longer listed has only scrolled out of view. */
  scrolled?: boolean;
  /** What must stay with the window for the effect to last. */
  keep?: { pointer?: boolean; focus?: boolean };
  /** It moved the person's focus or windows without using their pointer or keyboard. */
  inForeground?: boolean;
}

export interface Action {
  tool: string;
  target?: string;
  verb(scene: Scene): Promise<Deed>;
}

async function checkGeometry(actor: Actor, expected: string | undefined): Promise<void> {
  if (expected === undefined) return;
  const { geometry } = await listDisplays(actor.eyes.platform);
  if (geometry === expected.trim()) return;
  throw new DeskhandError(
    'geometry_changed',
    `the displays' geometry is now ${geometry}, not ${expected.slice(0, 20)}. Look again for current points.`,
  );
}

/** The lists and menu bar of a new dialog stay when the focus goes. */
function opensMenu(changes: Change[]): boolean {
  const adds = (...roles: Role[]): boolean =>
    changes.some(({ kind, element }) => kind === 'added' && roles.includes(element.role));
  return adds('menu', 'menuitem', 'listbox', 'option') && !adds('dialog', 'alertdialog');
}

function chosenItem({ subject }: Deed): string | undefined {
  return subject?.element && MENU_ITEM_ROLES.has(subject.element.role) ? subject.match?.ref : undefined;
}

function reported(changes: Change[], deed: Deed): Change[] {
  // A window that is lent the keyboard tells of the focus that it had all along.
  return changes.filter(
    ({ kind, focusOnly }) => !(deed.scrolled && kind === 'removed') && (!focusOnly || deed.expect?.focus),
  );
}

function evidence(scene: Scene, { look = scene.before }: Settled): Pick<TraceEntry, 'tree' | 'picture'> {
  const window = look && scene.worked[0] && look.window(scene.worked[0].handle);
  if (!window) return {};
  return {
    tree: look.hasTree(window) ? async () => outlineText((await look.tree(window)).root) : undefined,
    picture: scene.route === 'real' && !scene.actor.secrets.mayShow ? () => look.picture(window) : undefined,
  };
}

async function play(scene: Scene, action: Action, options: ActionOptions): Promise<{ deed: Deed; settled: Settled }> {
  let keep: Deed['keep'] = {};
  try {
    await checkGeometry(scene.actor, options.expectGeometry);
    const deed = await action.verb(scene);
    const settled = await settle(scene, {
      known: deed.outcome !== undefined,
      toolkit: deed.subject?.toolkit,
      chosen: chosenItem(deed),
      summary: deed.summary,
      ...deed.expect,
    });
    // Suggestions that come with writing are not worth the person's focus.
    const menuOpen =
      scene.tookOver && scene.mode === 'auto' && deed.outcome === undefined && opensMenu(settled.changes);
    if (menuOpen) scene.notes.push('the window keeps the focus while its menu is open');
    keep = { focus: menuOpen, ...deed.keep };
    return { deed, settled };
  } finally {
    if (scene.before) scene.actor.transaction?.note(scene.before, scene.worked);
    await scene.close(keep);
  }
}

/** The client knows what its own action has done, and moves on to a window that has taken the place of a closed one. */
function keepUp({ eyes, worked, before }: Scene, { look }: Settled): void {
  for (const window of worked) {
    eyes.sightings.changedByClient(window);
    if (!look || look.window(window.handle)) continue;
    eyes.sightings.closedByClient(window);
    const successor = look.windows.find(({ pid, handle }) => pid === window.pid && !before?.window(handle));
    if (successor) eyes.viewpoint.workIn(successor, look.windows);
  }
}

/** These break in at any moment, from code that cannot know how far the action had got. */
function owningUp(error: DeskhandError, { route }: Scene): DeskhandError {
  const interrupted = hasCode(error, 'timeout', 'stale', 'unsupported', 'cancelled', 'no_control', 'focus_lost');
  if (!route || !interrupted || /\b(was|been) sent\b/.test(error.reason)) return error;
  const reason = `${error.reason} Some or all of the action may have been sent: look before repeating it.`;
  return new DeskhandError(error.code, reason, { cause: error });
}

async function gated(actor: Actor, action: Action, options: ActionOptions): Promise<ActionResult> {
  const { tool, target } = action;
  const { note } = options;
  const pass = await actor.enterGate();
  const scene = new Scene(
    actor,
    pass,
    options,
    actor.secrets.redact(note ?? [tool.replace('_', ' '), target].join(' ')),
  );
  try {
    const { deed, settled } = await play(scene, action, options);
    keepUp(scene, settled);
    // Giving back the focus changes what the look saw.
    if (settled.atRest && !scene.tookOver) actor.transaction?.handOn(settled.look!);
    const { summary, subject } = deed;
    const { route, notes } = scene;
    const changes = reported(settled.changes, deed);
    const outcome = deed.outcome ?? (changes.length > 0 ? 'confirmed' : 'unconfirmed');
    const diff = changes.map(describeChange).join('\n');
    const trace = actor.tracer.record({
      tool,
      note,
      target,
      route,
      outcome: `${outcome}: ${summary}`,
      diff,
      ...evidence(scene, settled),
    });
    const window = subject && subject.window !== DESKTOP ? actor.eyes.refs.windowId(subject.window) : undefined;
    pass.leave(true);
    return {
      outcome,
      summary,
      route,
      background: !scene.tookOver && !deed.inForeground,
      target: subject?.match,
      window,
      changes,
      notes,
      trace,
    };
  } catch (thrown) {
    pass.leave(false);
    const error = owningUp(toDeskhandError(thrown), scene);
    actor.tracer.record({
      tool,
      note,
      target,
      route: scene.route,
      outcome: `failed: ${error.message}`,
      ...evidence(scene, { changes: [] }),
    });
    throw error;
  }
}

export async function perform(actor: Actor, action: Action, options: ActionOptions): Promise<ActionResult> {
  actor.policy.checkMayAct();
  return inTurn(actor, options.signal, () => gated(actor, action, options));
}
