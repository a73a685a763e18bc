import type { Element, ElementDetails, ElementId } from '../model/element.ts';
import type { Point } from '../model/geometry.ts';
import type { Role } from '../model/roles.ts';
import type { SystemWindow, Toolkit } from '../model/window.ts';
import type { Unsubscribe } from './platform.ts';

/**
 * - `screen`: what shows in the window, whether or not the window is covered. Its cost follows what shows.
 * - `document`: also what scrolling would bring, marked `offscreen`. A spreadsheet gives only the cells that show.
 * - `hidden`: also closed menus and lists, marked `hidden`. Meant for a small root, such as a menu bar or combobox.
 */
export type Reach = 'screen' | 'document' | 'hidden';

/** What a search is after. A platform may use it to skip work, or may ignore it. */
export interface Sieve {
  /** A match shows on screen, perhaps outside the part that is read, and only its twins are sought. */
  matched?: boolean;
  roles?: readonly Role[];
  /** Tried on names and values. */
  text?: (text: string) => boolean;
  /** Set when a row may be sought: one with such a cell is worth going through the whole of a long table for. */
  cellText?: (text: string) => boolean;
}

export interface ReadOptions {
  reach: Reach;
  /** Read from this element down, not from the window. */
  root?: ElementId;
  /** Bounds cost a call for each element on some systems. Where they cost nothing, they may come unasked. */
  bounds?: boolean;
  /** Then only elements that pass, with all their ancestors, are sure to be in the result, in document order. */
  sieve?: Sieve;
  signal?: AbortSignal;
}

export interface TreeReading {
  /**
   * A window's root has the role `window`, `dialog` or `alertdialog`. Among its children are the app's menu bar, its
   * sheets, and any menu or list that has popped up. An app that exposes nothing gives a root without children.
   */
  root: Element;
  /** Of a root that is off screen, the nearest first and without their children: one of them scrolls it. */
  ancestors?: Element[];
  toolkit: Toolkit;
  /** No sieve was used and nothing is off screen, so a read of the `document` would bring no more. */
  complete: boolean;
  /** For the agent: why the tree is empty, cut or perhaps out of date, and the fix. */
  caveat?: string;
}

/**
 * A window's accessibility tree. A password field's value is never asked for.
 * A writing method that resolves has only been accepted; whether it took effect is for the caller to observe.
 * One that the element does not take fails with `unsupported`, having done nothing.
 */
export interface Tree {
  read(window: SystemWindow, options: ReadOptions): Promise<TreeReading>;
  /** Fresh, and with bounds. */
  inspect(window: SystemWindow, id: ElementId): Promise<ElementDetails>;
  /** The innermost element at a point of this window, then its ancestors. Empty if the window has no tree. */
  at(window: SystemWindow, point: Point): Promise<Element[]>;
  /** Any cell of a spreadsheet, counted from 0. Its id stays with that address. */
  cell(window: SystemWindow, sheet: ElementId, row: number, column: number): Promise<Element>;
  /** The whole text of a field, terminal or piece of static text. Undefined if the element has none. */
  text(window: SystemWindow, id: ElementId): Promise<string | undefined>;
  /** Hints that something in the window's app has changed, other than mere position. */
  watch(window: SystemWindow, listener: () => void): Promise<Unsubscribe>;

  /** Does not wait for a dialog that the action opens. */
  perform(window: SystemWindow, id: ElementId, action: string): Promise<void>;
  setText(window: SystemWindow, id: ElementId, text: string): Promise<void>;
  /** As typing would: at the caret, in place of the selection, leaving the caret after it. */
  insertText(window: SystemWindow, id: ElementId, text: string): Promise<void>;
  setNumber(window: SystemWindow, id: ElementId, value: number): Promise<void>;
  /** Makes a tab, row, cell or option the selected one of its container, or takes it out of the selection. */
  select(window: SystemWindow, id: ElementId, selected: boolean): Promise<void>;
  /** Gives it the focus within its window. Some toolkits activate the window too. */
  focus(window: SystemWindow, id: ElementId): Promise<void>;
  /** With `corner`, its top left corner goes as near to that point as the platform can bring it. */
  scrollIntoView(window: SystemWindow, id: ElementId, corner?: Point): Promise<void>;
}
