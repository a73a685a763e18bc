// The seam between deskhand and an operating system. A platform translates and decides nothing.
//
// Rules for every method: coordinates are global points; a call into another process has a deadline and fails with
// `timeout`; what is gone fails with `stale`; a missing permission is `no_permission` and a missing display or bus
// is `unsupported`, each with its fix and never an empty result. A lost connection is made again on the next call.
import type { Bitmap, Picture } from '../model/bitmap.ts';
import type { Point, Rect } from '../model/geometry.ts';
import type { App, Display, SystemWindow, WindowHandle } from '../model/window.ts';
import type { Input } from './input.ts';
import type { Tree } from './tree.ts';

export type Unsubscribe = () => void;

export interface Platform {
  readonly system: 'linux' | 'macos';
  readonly windows: Windows;
  readonly tree: Tree;
  readonly input: Input;
  readonly capture: Capture;
  readonly clipboard: Clipboard;
  readonly apps: Apps;
  readonly ocr: Ocr;
  readonly overlay: Overlay;
  readonly voice: Voice;
  readonly health: Health;
  /** Calls back when the display server has gone. Absent where the system ends a session's programs with it. */
  onEnd?(listener: () => void): Promise<void>;
  /** Leaves the desktop as it was found, and nothing that keeps Node running. */
  close(): Promise<void>;
}

export interface Windows {
  /** The main display first. */
  displays(): Promise<Display[]>;
  /** Apps' windows and dialogs, front to back. Panels, menus, tooltips and our overlay are left out. */
  list(): Promise<SystemWindow[]>;
  /** What a real click there would reach. A menu or other popup is in no list, so it is known by its pid alone. */
  at(point: Point): Promise<{ pid: number; handle?: WindowHandle } | undefined>;
  /** Raises it and gives it the person's keyboard, from any workspace. Fails with `focus_lost` if that did not happen. */
  focus(window: SystemWindow): Promise<void>;
  /** Like the three below, this resolves once the system has had its say; `list` tells what came of it. */
  setBounds(window: SystemWindow, bounds: Rect): Promise<void>;
  minimize(window: SystemWindow): Promise<void>;
  restore(window: SystemWindow): Promise<void>;
  /** Asks as the close button would, so the app may ask about unsaved work. */
  close(window: SystemWindow): Promise<void>;
  /** Hints that a window has come, gone, moved or been renamed, or that focus has moved. */
  watch(listener: () => void): Promise<Unsubscribe>;
  /**
   * Until released, new windows that `belongs` accepts are kept from taking the keyboard or the top from the window
   * that the person is using. Where the system cannot prevent that, both are given back at once; the release tells
   * for how many milliseconds they were lost.
   */
  keepBehind(belongs: (window: Pick<SystemWindow, 'pid' | 'app'>) => boolean): Promise<() => Promise<number>>;
}

/** Pictures are RGB at the display's own resolution, and never show our overlay. */
export interface Capture {
  /** What the person sees there. Parts that no display covers are black. */
  region(bounds: Rect): Promise<Picture>;
  /** The window's own content, up to date, even where it is covered. */
  window(window: SystemWindow): Promise<Picture>;
  /** Hints that the window has been painted. Absent where the system gives none. */
  watch?(window: SystemWindow, listener: () => void): Promise<Unsubscribe>;
}

export interface Clipboard {
  /** Undefined if it holds no text, or holds what a password manager marked as concealed. */
  readText(): Promise<string | undefined>;
  /** The text stays there after deskhand has exited. */
  writeText(text: string): Promise<void>;
  /** Puts text there for one paste, marked so that clipboard managers pass it over. */
  lend(text: string, borrower: Borrower): Promise<ClipboardLoan>;
}

/** The window that is to paste. */
export interface Borrower extends Pick<SystemWindow, 'handle' | 'pid'> {
  /** The paste may be left to another process, as a page's is, so an app that answers may still have it to do. */
  pastesApart: boolean;
  /** It fetches once before the page has seen the keys, and again to paste. */
  peeks?: boolean;
}

export interface ClipboardLoan {
  /** Resolves when an app has fetched the text, or can be taken to have. Call it after sending the paste keys. */
  fetched(): Promise<void>;
  /**
   * Puts back every format that was there, unless someone has copied since. A paste that is still due must not get
   * that. Where the caller cannot tell, and when deskhand dies, one is due unless the borrower has fetched for it.
   */
  giveBack(pasteDue?: boolean): Promise<void>;
}

export interface Apps {
  /** By name, desktop id, bundle id, program or path. Fails with `not_found` or `ambiguous`, listing candidates. */
  resolve(query: string): Promise<App>;
  defaultBrowser(): Promise<App>;
  /**
   * Starts it, asking for no focus and with whatever it needs to expose its tree. It outlives deskhand.
   * `open` holds absolute paths and URLs; a browser opens those in a new window.
   */
  launch(app: App, options: { open: string[]; args: string[]; cwd: string }): Promise<Launch>;
}

export interface Launch {
  /** May be a wrapper's, or that of a process which hands over to one already running. */
  pid?: number;
  /** Settles, with the cause, only if the program exits with a failure. */
  failure: Promise<string>;
}

/** Bounds are in the bitmap's pixels, from its top left. */
export interface RecognizedLine {
  text: string;
  bounds: Rect;
  /** From 0 to 1. */
  confidence: number;
  words: { text: string; bounds: Rect }[];
}

export interface Ocr {
  /** `languages` are BCP 47 tags, the likeliest first; none means the session's language and English. */
  recognize(bitmap: Bitmap, options: { languages: string[]; accurate: boolean }): Promise<RecognizedLine[]>;
}

/** Shows RGBA pictures above everything. They take no click or focus, and vanish if deskhand dies. */
export interface Overlay {
  /** Shows a layer, or replaces its picture. */
  show(layer: string, picture: Picture): Promise<void>;
  move(layer: string, topLeft: Point): Promise<void>;
  hide(layer: string): Promise<void>;
}

export interface Voice {
  /** Resolves when the text has been spoken. The signal cuts it short. */
  speak(text: string, signal: AbortSignal): Promise<void>;
  notify(notification: { title: string; body: string; sound: boolean }): Promise<void>;
}

export interface Check {
  /** A short stable name: `display`, `accessibility`, `capture`, `input`, `ocr`, `speech`. */
  name: string;
  /** `limited` means that deskhand works, with something missing. */
  status: 'ok' | 'limited' | 'failed';
  detail: string;
  fix?: string;
}

export interface Health {
  /** Never fails, and never prompts. */
  checks(): Promise<Check[]>;
  /** Raises the system's prompts for missing permissions and opens their settings. */
  requestPermissions(): Promise<void>;
}
