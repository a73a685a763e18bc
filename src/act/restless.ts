// Tells a clock, a countdown or a progress figure from the effect of an action.
import { ignoring } from '../model/errors.ts';
import { describeElement, type Change } from '../model/results.ts';
import { STATIC_TEXT_ROLES, TEXT_FIELD_ROLES, type Role } from '../model/roles.ts';
import { shapeOf, textOf, type Figure } from '../perceive/figures.ts';
import type { Look } from '../perceive/look.ts';
import type { Scene } from './scene.ts';

/** A figure that stays for this long is no animation, */
const GLANCE_MS = 110;
/** and for this long, no clock that shows seconds. */
const TICK_MS = 1200;
/** For how long a figure is taken to tick after it was seen to. */
const SUSPECT_MS = 30_000;
const MINUTE_MS = 60_000;
const MOST_NAMED = 3;
const READOUT_ROLES: ReadonlySet<Role> = new Set([...STATIC_TEXT_ROLES, 'progressbar', 'status']);
const TIME = /\d:\d\d/;
const MEASURE = /\d\s?(?:%|(?:s|secs?|seconds?|[kmg]i?b)\b)/i;

/** Why a figure's change may be none of the action's doing, from the slightest reason to the gravest. */
const Doubt = { none: 0, unknown: 1, likelyToTick: 2, late: 3 } as const;

interface Watch {
  doubt: number;
  /** How it had changed when that was first seen. */
  told: string;
  until: number;
  verdict?: 'effect' | 'keeps changing' | 'may have changed by itself';
  change: Change;
}

function moves(figure: Figure | undefined): boolean {
  return figure?.movedAt !== undefined && performance.now() - figure.movedAt < SUSPECT_MS;
}

function showsNewMinute(text: string, withinMs: number): boolean {
  const now = new Date();
  return now.getTime() % MINUTE_MS < withinMs && text.includes(`:${String(now.getMinutes()).padStart(2, '0')}`);
}

/** The changes that are in nothing but figures, by shape. */
function figureChanges(changes: Change[]): Map<string, Change[]> {
  const byShape = new Map<string, Change[]>();
  for (const change of changes) {
    const shape = shapeOf(change.element);
    if (shape && (change.kind !== 'changed' || change.figuresOnly))
      byShape.set(shape, [...(byShape.get(shape) ?? []), change]);
  }
  const count = (group: Change[], kind: Change['kind']): number => group.filter((each) => each.kind === kind).length;
  return new Map([...byShape].filter(([, group]) => count(group, 'added') === count(group, 'removed')));
}

/**
 * For one action. A figure is watched only while nothing else confirms the action, and for as long as a tick takes
 * only if there is a reason to think that it ticks. What a watch shows is remembered.
 */
export class Restless {
  readonly #scene: Scene;
  readonly #before: Look;
  readonly #promptUntil: number;
  readonly #deed: string | undefined;
  readonly #watches = new Map<string, Watch>();
  #known: ReadonlyMap<string, Figure> = new Map();
  /** Set while a figure is being watched: when it will have stood for long enough. */
  watchingUntil: number | undefined;

  /** An effect that shows by `promptUntil` has come right after the action. */
  constructor(scene: Scene, before: Look, promptUntil: number, deed: string | undefined) {
    this.#deed = deed;
    this.#scene = scene;
    this.#before = before;
    this.#promptUntil = promptUntil;
  }

  async begin(): Promise<void> {
    await this.#remember(this.#before, false);
    const [window] = this.#scene.worked;
    if (window) this.#known = this.#scene.eyes.sightings.figures.in(window);
  }

  /** Takes out the figures that are not, or not yet, believed. In a view that scrolls, only a lone one is in doubt. */
  sift(changes: Change[], look: Look, isEffect: (change: Change) => boolean, scrolling = false): Change[] {
    const figures = [...figureChanges(changes)].filter(
      ([, group]) => !scrolling || group.filter(({ kind }) => kind !== 'removed').length === 1,
    );
    const inFigures = new Set(figures.flatMap(([, group]) => group));
    this.watchingUntil = undefined;
    if (changes.some((change) => isEffect(change) && !inFigures.has(change))) {
      this.#watches.clear();
      return changes;
    }
    const watches = figures.map(([shape, group]) => this.#watch(shape, group, look));
    if (watches.some(({ verdict }) => verdict === 'effect')) return changes;
    const open = watches.filter(({ verdict }) => !verdict);
    if (open.length > 0) this.watchingUntil = Math.min(...open.map(({ until }) => until));
    return changes.filter((change) => !inFigures.has(change));
  }

  /** With the look and the changes that the action is reported by. */
  async end(look: Look, changes: Change[]): Promise<void> {
    await this.#remember(look, true);
    this.#scene.eyes.sightings.figures.fruitless = changes.every(({ focusOnly }) => focusOnly) ? this.#deed : undefined;
    const watches = [...this.#watches.values()];
    if (watches.some(({ verdict }) => verdict === 'effect')) return;
    for (const { change, verdict = 'may have changed by itself' } of watches.slice(0, MOST_NAMED)) {
      const what = [describeElement(change.element), change.detail].filter(Boolean).join(' ');
      this.#scene.notes.push(`${what} ${verdict}, so it is not taken for an effect`);
    }
  }

  #watch(shape: string, group: Change[], look: Look): Watch {
    const known = this.#known.get(shape);
    const told = group.map(({ element }) => textOf(element)).join('\n');
    const watch = this.#watches.get(shape) ?? this.#startWatch(group[0]!, told, known, look);
    this.#watches.set(shape, watch);
    watch.change = group[0]!;
    if (watch.verdict) return watch;
    if (told !== watch.told) {
      watch.verdict = 'keeps changing';
      if (known) Object.assign(known, { movedAt: look.takenAt, cleared: Doubt.none });
    } else if (look.takenAt >= watch.until) {
      watch.verdict = 'effect';
      if (known) Object.assign(known, { movedAt: undefined, cleared: watch.doubt });
    }
    return watch;
  }

  #startWatch(change: Change, told: string, known: Figure | undefined, look: Look): Watch {
    const doubt = this.#doubtOf(change, known, look);
    const watch = { doubt, told, change, until: look.takenAt + (doubt > Doubt.unknown ? TICK_MS : GLANCE_MS) };
    // No watch is long enough for these two: a clock without seconds, and what may tick at any pace.
    if (showsNewMinute(told, this.#before.ageMs + TICK_MS)) return { ...watch, verdict: 'may have changed by itself' };
    if (moves(known) && doubt === Doubt.late) return { ...watch, verdict: 'keeps changing' };
    return doubt <= (known?.cleared ?? Doubt.none) ? { ...watch, verdict: 'effect' } : watch;
  }

  #doubtOf({ element }: Change, known: Figure | undefined, look: Look): number {
    if (known && !moves(known) && this.#before.takenAt - known.since >= TICK_MS) return Doubt.none;
    const text = textOf(element);
    const isReadout = READOUT_ROLES.has(element.role);
    const isField = TEXT_FIELD_ROLES.has(element.role);
    const looksTimed = TIME.test(text) || MEASURE.test(text);
    // What changes in a field between two actions has usually been typed.
    if (isField && !element.states.includes('readonly') && !looksTimed) return Doubt.none;
    const likelyToTick = moves(known) || element.role === 'progressbar' || (!isField && looksTimed);
    if (!isReadout && !likelyToTick) return Doubt.none;
    if (look.takenAt > this.#promptUntil) return Doubt.late;
    const repeated = this.#deed !== undefined && this.#deed === this.#scene.eyes.sightings.figures.fruitless;
    return likelyToTick || repeated ? Doubt.likelyToTick : Doubt.unknown;
  }

  async #remember(look: Look, afterAction: boolean): Promise<void> {
    const { eyes, worked } = this.#scene;
    for (const window of worked.flatMap(({ handle }) => look.window(handle) ?? [])) {
      const outline = look.hasTree(window) && (await look.outline(window).catch(ignoring('stale')));
      if (outline) eyes.sightings.figures.see(window, outline, look.takenAt, { afterAction });
    }
  }
}
