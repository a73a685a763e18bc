// What a client has seen of the figures in its windows: which stand still, and which move with no action to move them.
import QuickLRU from 'quick-lru';
import type { ElementInfo } from '../model/results.ts';
import type { SystemWindow, WindowHandle } from '../model/window.ts';
import { descendants, type OutlineNode } from './outline.ts';

const MOST_WINDOWS = 20;

type Worded = Pick<ElementInfo, 'role' | 'name' | 'value'>;

export interface Figure {
  text: string;
  /** When it was first seen to say this. */
  since: number;
  /** When it was last seen to have changed by itself. */
  movedAt?: number;
  /** The gravest doubt that it has been cleared of by being watched. */
  cleared: number;
}

export function textOf({ name, value }: Worded): string {
  return `${name} ${value ?? ''}`;
}

/** What stays of an element as its figures change, if it has any. Pages make a new one for each, so ids would not do. */
export function shapeOf(element: Worded): string | undefined {
  const text = textOf(element);
  return /\d/.test(text) ? `${element.role} ${text.replace(/-?\d[\d.,]*/g, '#')}` : undefined;
}

export class Figures {
  readonly #windows = new QuickLRU<WindowHandle, { at: number; figures: Map<string, Figure> }>({
    maxSize: MOST_WINDOWS,
  });

  /** The last action, if nothing came of it. A figure that moves as it is repeated may be a coincidence. */
  fruitless: string | undefined;

  /** By shape, as last seen. */
  in(window: SystemWindow): ReadonlyMap<string, Figure> {
    return this.#windows.get(window.handle)?.figures ?? new Map();
  }

  /** Unless an action has come since the window was last seen, what differs has moved by itself. */
  see(window: SystemWindow, outline: OutlineNode, at: number, { afterAction = false } = {}): void {
    const last = this.#windows.get(window.handle);
    if (last && at <= last.at) return;
    const texts = new Map<string, string>();
    for (const element of [{ role: window.kind, name: window.title }, ...descendants(outline)]) {
      const shape = shapeOf(element);
      if (shape) texts.set(shape, `${texts.get(shape) ?? ''}${textOf(element)}\n`);
    }
    const figures = new Map<string, Figure>();
    for (const [shape, text] of texts) {
      const figure = last?.figures.get(shape) ?? { text, since: at, cleared: 0 };
      if (figure.text !== text) Object.assign(figure, { text, since: at }, !afterAction && { movedAt: at, cleared: 0 });
      figures.set(shape, figure);
    }
    this.#windows.set(window.handle, { at, figures });
  }
}
