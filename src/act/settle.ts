// Waits for an action's effect and tells what it was.
import { flatten, is } from '../model/element.ts';
import { hasCode } from '../model/errors.ts';
import type { Change } from '../model/results.ts';
import type { Toolkit } from '../model/window.ts';
import { diffLooks } from '../perceive/diff.ts';
import { Look } from '../perceive/look.ts';
import { Restless } from './restless.ts';
import { quietOf } from './routes.ts';
import type { Scene } from './scene.ts';

/** How long an effect may take to begin before the action is reported as unconfirmed. */
const PATIENCE_MS = 300;
/** The same where a window is on its way, or a page is loading. */
const LONG_PATIENCE_MS = 3000;
/** Some menus stay open after a choice. */
const CLOSING_PATIENCE_MS = 1000;
/** Chromium tells where things have scrolled to only twice a second. */
const GLIDING_PATIENCE_MS = 800;
const GLIDING_QUIET_MS = 50;
/** A window that never comes to rest is reported as it is after this long. */
const UNREST_LIMIT_MS = 200;
/** An effect that takes longer to show than this, beyond the toolkit's own silence, may be a coincidence. */
const PROMPT_MS = 60;
/** Not every change is announced. */
const RECHECK_MS = 80;

export interface Expectation {
  /** The verb has seen its effect, or knows that none can be seen: only the diff is still wanted. */
  known?: boolean;
  /** Moving the focus is all that may come of it. */
  focus?: boolean;
  /** A dialog is likely to open. */
  dialog?: boolean;
  /** The effect is animated, with a frame's pause between its steps. */
  gliding?: boolean;
  /** A ref whose change is known, and is not the effect that is waited for. */
  beyond?: string;
  /** The ref of a menu item that has been chosen. */
  chosen?: string;
  toolkit?: Toolkit;
  /** What was done, by which a repeat is known. */
  summary?: string;
}

export interface Settled {
  look?: Look;
  /** Nothing stirred while the look was read, or it found all as the one before. */
  atRest?: boolean;
  changes: Change[];
}

function isDialog({ kind, element }: Change): boolean {
  return kind === 'added' && ['window', 'dialog', 'alertdialog'].includes(element.role);
}

/** A browser may go on telling of a menu that the action has opened and closed again. */
function showsChosen(changes: Change[], { chosen }: Expectation): boolean {
  const item = changes.find(({ kind, element }) => kind === 'added' && chosen && element.ref === chosen);
  return item !== undefined && !item.element.states.includes('expanded');
}

async function isLoading(scene: Scene, look: Look): Promise<boolean> {
  const windows = scene.worked
    .flatMap(({ handle }) => look.window(handle) ?? [])
    .filter((window) => look.hasTree(window));
  const readings = await Promise.allSettled(windows.map((window) => look.tree(window)));
  return readings.some(
    (reading) =>
      reading.status === 'fulfilled' &&
      flatten(reading.value.root).some((element) => element.role === 'document' && is(element, 'busy')),
  );
}

function patienceFor({ gliding, toolkit }: Expectation, awaited: boolean, closing: boolean): number {
  if (awaited) return LONG_PATIENCE_MS;
  if (closing) return CLOSING_PATIENCE_MS;
  return gliding && toolkit === 'chromium' ? GLIDING_PATIENCE_MS : PATIENCE_MS;
}

async function watchEffect(scene: Scene, before: Look, restless: Restless, expected: Expectation): Promise<Settled> {
  const { stirrings, signal, eyes } = scene;
  const start = performance.now();
  const isEffect = ({ focusOnly, element }: Change): boolean =>
    focusOnly ? !!expected.focus : !element.ref || element.ref !== expected.beyond;
  let changedAt: number | undefined;
  let lastTold: string | undefined;
  if (!expected.known) await stirrings.next(RECHECK_MS, signal);
  for (;;) {
    await stirrings.calm(expected.gliding ? GLIDING_QUIET_MS : quietOf(expected.toolkit), UNREST_LIMIT_MS / 2, signal);
    const look = await Look.take(eyes, signal);
    const all = await diffLooks(before, look, scene.worked);
    const changes = expected.known ? all : restless.sift(all, look, isEffect, expected.gliding);
    const now = performance.now();
    const awaited = (expected.dialog && !changes.some(isDialog)) || (await isLoading(scene, look));
    const effective = expected.known || changes.some(isEffect);
    const closing = showsChosen(changes, expected);
    if (effective && !awaited && !closing) {
      changedAt ??= now;
      // What stirred while it was being read may be missing from the diff.
      const atRest = !(await stirrings.next(0, signal));
      // Animations stir without changing what is told.
      const told = JSON.stringify(changes);
      if (atRest || told === lastTold) return { look, changes, atRest: true };
      if (now - changedAt >= UNREST_LIMIT_MS) return { look, changes };
      lastTold = told;
    } else {
      const left = (restless.watchingUntil ?? start + patienceFor(expected, awaited, closing)) - now;
      if (left <= 0 && !restless.watchingUntil) return { look, changes };
      await stirrings.next(Math.min(left, RECHECK_MS * 2), signal);
    }
  }
}

export async function settle(scene: Scene, expected: Expectation): Promise<Settled> {
  if (!scene.before) return { changes: [] };
  const promptUntil = performance.now() + PROMPT_MS + quietOf(expected.toolkit);
  const restless = new Restless(scene, scene.before, promptUntil, expected.summary);
  try {
    await restless.begin();
    const settled = await watchEffect(scene, scene.before, restless, expected);
    await restless.end(settled.look!, settled.changes);
    return settled;
  } catch (error) {
    // The action was sent. To call it failed would make an agent send it again.
    if (!hasCode(error, 'timeout', 'unsupported', 'stale')) throw error;
    scene.notes.push(`its effect could not be read: ${error.reason}`);
    return { changes: [] };
  }
}
