// Listens to the person's input, and pairs each gesture with how the desktop was just before it.
import type { Actor } from '../../act/actor.ts';
import { messageOf } from '../../model/errors.ts';
import { contains, distance, type Point } from '../../model/geometry.ts';
import { MENU_ITEM_ROLES } from '../../model/roles.ts';
import { poll } from '../../model/time.ts';
import type { ObservedInput } from '../../platform/input.ts';
import { isHostWindow } from '../../safety/host-window.ts';
import { Composer, isPrintable, type Gesture, type Moment } from './composer.ts';
import { hitInFrame, reconcile, type Hit, type LiveAnswer } from './hits.ts';
import { Lookout, type Frame } from './lookout.ts';
import type { Script } from './script.ts';

const DOUBLE_CLICK_MS = 400;
/** A hand that moves less than this has clicked, not dragged. */
const SLOP = 6;
/** How far above its content a window's title bar reaches. */
const TITLE_BAR = 40;
const CLOSING_MS = 1000;

type Button = ObservedInput & { kind: 'down' | 'up' };
type Before = Omit<Moment, 'action'>;

interface Press {
  event: Button;
  before: Before;
  hit: Promise<Hit | undefined>;
  again: boolean;
}

const isNear = (a: Point, b: Point): boolean => distance(a, b) <= SLOP;

class Listener {
  readonly #actor: Actor;
  readonly #script: Script;
  readonly #composer: Composer;
  readonly lookout: Lookout;
  #queue: Promise<void> = Promise.resolve();
  #press: Press | undefined;
  #lastClick: { at: number; point: Point } | undefined;
  /** The lookout's stamps at the last input, and at the last that may have moved the focus. */
  #inputStamp = 0;
  #focusStamp = 0;

  constructor(actor: Actor, script: Script) {
    this.#actor = actor;
    this.#script = script;
    this.#composer = new Composer(script, actor.eyes);
    this.lookout = new Lookout(
      actor.eyes.platform,
      async (window) => !(await isHostWindow(window, await actor.identity())),
    );
  }

  readonly hear = (event: ObservedInput): void => {
    if (event.kind === 'key' && !event.chord.key && !event.text) return;
    const frameIsOld = this.lookout.frame.stamp < this.lookout.stamp;
    const focusIsKnown = this.lookout.frame.stamp >= this.#focusStamp;
    const before = this.#before();
    if (event.kind !== 'key' || !isPrintable(event.text)) this.#focusStamp = this.#inputStamp;

    if (event.kind === 'key') this.#inFocus(before, event, focusIsKnown ? before.frame : before.after);
    else if (event.kind === 'scroll') this.#inFocus(before, event, before.frame);
    else if (event.kind === 'down') this.#down(event, before, frameIsOld);
    else this.#up(event, before.after);
  };

  async finish(): Promise<void> {
    const before = this.#before();
    this.#enqueue(async () => {
      const frame = await before.after;
      return { ...before, frame, prior: frame, current: true };
    });
    await this.#queue;
    this.#composer.finish();
  }

  /** Takes stock at an input, and has the desktop read again. */
  #before(): Before {
    const { frame, busy } = this.lookout;
    const current = frame.stamp >= this.#inputStamp;
    const before = { frame, prior: frame, current, busy: [...busy], after: this.lookout.refresh() };
    this.#inputStamp = this.lookout.stamp;
    busy.clear();
    return before;
  }

  #enqueue(moment: () => Promise<Moment>): void {
    this.#queue = this.#queue
      .then(async () => this.#composer.take(await moment()))
      .catch((error: unknown) => void this.#script.warnings.add(`a gesture was missed: ${messageOf(error)}`));
  }

  #inFocus(before: Before, gesture: Gesture, telling: Frame | Promise<Frame>): void {
    this.#enqueue(async () => {
      const frame = await telling;
      const view = frame.views.get(frame.windows.find(({ focused }) => focused)?.handle ?? -1);
      return { ...before, frame, action: view && { view, gesture } };
    });
  }

  #down(event: Button, before: Before, frameIsOld: boolean): void {
    const { point } = event;
    const last = this.#lastClick;
    const again = !!last && performance.now() - last.at < DOUBLE_CLICK_MS && isNear(last.point, point);
    this.#lastClick = { at: performance.now(), point };
    const framed = hitInFrame(before.frame, point);
    const ask = async (): Promise<LiveAnswer | undefined> => {
      // A context menu opens under the pointer as the button goes down.
      if (!framed || event.button === 'right') return undefined;
      const chain = await this.#actor.eyes.platform.tree.at(framed.view.window, point);
      return { view: framed.view, chain, inTime: this.#press?.event === event };
    };
    const hit = ask().then(
      (live) => reconcile(framed, live, point, frameIsOld),
      () => framed,
    );
    this.#press = { event, before, hit, again };
  }

  #up({ point }: Button, after: Promise<Frame>): void {
    const press = this.#press;
    if (!press) return;
    this.#press = undefined;
    const { event, again } = press;
    const before = { ...press.before, after };
    const { button, modifiers } = event;
    const end = isNear(event.point, point) ? undefined : hitInFrame(this.lookout.frame, point);
    this.#enqueue(async () => {
      const hit = await press.hit;
      if (!hit?.placed) {
        const closing = await this.#closedBy(event.point, before.frame);
        if (closing !== 'not a title bar') return { ...before, action: closing };
      }
      if (!hit) return before;
      // Some press on a menu and let go on its item.
      const chosen = end?.placed && MENU_ITEM_ROLES.has(end.placed.element.role) ? end : undefined;
      const click = (where: Hit): Moment => ({
        ...before,
        action: { view: where.view, gesture: { kind: 'click', hit: where, button, modifiers, again } },
      });
      if (chosen) await this.#composer.take(click(hit));
      if (chosen || !end) return click(chosen ?? hit);
      return { ...before, action: { view: hit.view, gesture: { kind: 'drag', hit, to: end } } };
    });
  }

  /** A click on a title bar matters only if it closes the window. */
  async #closedBy(point: Point, { windows, views }: Frame): Promise<Moment['action'] | 'not a title bar'> {
    const framed = windows.find(
      ({ bounds, onScreen }) =>
        onScreen && contains({ ...bounds, y: bounds.y - TITLE_BAR, height: bounds.height + TITLE_BAR }, point),
    );
    if (!framed || point.y >= framed.bounds.y) return 'not a title bar';
    const view = views.get(framed.handle);
    const gone = await poll(
      () => !this.lookout.frame.windows.some(({ handle }) => handle === framed.handle),
      CLOSING_MS,
    );
    return view && gone ? { view, gesture: { kind: 'close' } } : undefined;
  }
}

/** Records until the function that it returns is called. */
export async function watchPerson(actor: Actor, script: Script): Promise<() => Promise<void>> {
  const listener = new Listener(actor, script);
  try {
    await listener.lookout.start();
    const stopHearing = await actor.eyes.platform.input.observe(listener.hear);
    return async () => {
      await stopHearing();
      await listener.finish().finally(() => listener.lookout.stop());
    };
  } catch (error) {
    await listener.lookout.stop();
    throw error;
  }
}
