import type { Point } from '../model/geometry.ts';
import type { Chord, Direction, Modifier, MouseButton } from '../model/input.ts';
import type { SystemWindow, Toolkit } from '../model/window.ts';

/**
 * - `aimed`: to one window alone, covered or not. The person's pointer, focus and stacking order stay as they are.
 * - `real`: the person's own pointer and keyboard.
 */
export type Delivery = 'aimed' | 'real';

export interface Input {
  /** Aimed hands need a window, and fail with `unsupported` where the system has none. */
  hands(delivery: Delivery, window: SystemWindow | undefined, toolkit: Toolkit): Promise<Hands>;
  pointer(): Promise<Point>;
  /** Since the person last pressed a key or button. Our own input does not count, where the system can tell. */
  idleMs(): Promise<number>;
  /** Whether an input method may be composing keys into other text. */
  inputMethodActive(): Promise<boolean>;
  /**
   * Holds off the person's keyboard and pointer until released, for `limitMs` at most, and no longer than this
   * process lives. Plain Esc calls `onEscape`.
   */
  guard(onEscape: () => void, limitMs: number): Promise<() => Promise<void>>;
  /** All input that is not ours. */
  observe(listener: (event: ObservedInput) => void): Promise<StopObserving>;
}

/**
 * Keys reach the hands' window or nothing: real ones are sent only while it has the keyboard. Modifiers and locks
 * that the person holds do not alter what arrives, and no key or button stays down once a method has settled.
 */
export interface Hands {
  move(point: Point): Promise<void>;
  click(point: Point, options: { button: MouseButton; count: number; modifiers: Modifier[] }): Promise<void>;
  /** Presses at the first point, moves through the others at a pace that apps follow, and releases at the last. */
  drag(path: Point[], options: { button: MouseButton; modifiers: Modifier[]; signal?: AbortSignal }): Promise<void>;
  scroll(point: Point, direction: Direction, notches: number): Promise<void>;
  /** Fails with `focus_lost`, having sent nothing, if the window does not have the keyboard. */
  press(chord: Chord): Promise<void>;
  /**
   * Types as much of the text's beginning as can go at once (under 50 ms of work), and returns its length in UTF-16
   * units. "\n" is Enter and "\t" is Tab. Fails like `press`.
   */
  type(text: string): Promise<number>;
  /** Resolves when the app has taken in what was sent, as far as the system can tell. */
  flush(): Promise<void>;
  /** Gives back whatever was borrowed: key codes, devices, the window's belief that it has focus. */
  release(): Promise<void>;
}

export type ObservedInput =
  | { kind: 'down' | 'up'; point: Point; button: MouseButton; modifiers: Modifier[] }
  | { kind: 'scroll'; point: Point; direction: Direction }
  /** `text` is what the key would type, if anything. */
  | { kind: 'key'; chord: Chord; text?: string };

/** Once it has ended, the listener has heard all that came before it was called. */
export type StopObserving = () => void | Promise<void>;
