import type { Rect } from './geometry.ts';

export interface Display {
  id: number;
  name: string;
  main: boolean;
  bounds: Rect;
  /** Pixels to a point. */
  scale: number;
}

export interface App {
  /** As people know it: "Mousepad", "TextEdit". */
  name: string;
  /** The desktop id or bundle id; failing that, the window class or the program's name. */
  id: string;
  /** Other names that it answers to: its program, its window class. */
  aliases: string[];
}

/** The system's own number for a window. */
export type WindowHandle = number;

/** A top-level window as the system reports it. */
export interface SystemWindow {
  handle: WindowHandle;
  pid: number;
  app: App;
  title: string;
  /** The area that its tree and its picture cover. */
  bounds: Rect;
  kind: 'window' | 'dialog';
  /** The window that a dialog belongs to. */
  owner?: WindowHandle;
  modal: boolean;
  /** It says that it is a file dialog. Most do not, and show it only by their tree. */
  choosesFiles?: true;
  /** It has the person's keyboard. */
  focused: boolean;
  minimized: boolean;
  /** Not minimized, and on the current workspace. It may still be covered. */
  onScreen: boolean;
  /** Counted from 1. */
  workspace?: number;
}

/** What drew a window or an element. Routes depend on it. `web` is a page's content in WebKit. */
export type Toolkit = 'gtk3' | 'gtk4' | 'qt' | 'chromium' | 'gecko' | 'libreoffice' | 'appkit' | 'web' | 'unknown';
