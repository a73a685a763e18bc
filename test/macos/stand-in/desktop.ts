// The stand-in's desktop: apps, their elements and windows, and the state of the system around them.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { contains, type Point, type Rect } from '../../../src/model/geometry.ts';
import { EventLog } from '../../support/event-log.ts';
import { AXValue, ElementRef, type Thing } from './wire.ts';

/** Over the kernel's limit, so that no real process has one of these. */
let lastPid = 5_000_000;
let lastHandle = 100;

export interface Spec {
  /** Relative to the parent. */
  at?: [x: number, y: number, width: number, height: number];
  children?: View[];
  actions?: Record<string, () => unknown>;
  setters?: Record<string, (value: any) => unknown>;
  onPointer?(event: Record<string, unknown>): void;
  /** Tells whether it took the key. */
  onKey?(key: string, modifiers: string[]): boolean | void;
  /** Text that is painted but has no element. */
  painted?: string;
  /** Attributes, as values or as functions that give them. */
  [attribute: `AX${string}`]: unknown;
}

export class View extends ElementRef {
  declare pid: number;
  declare id: number;
  app!: App;
  parent?: View;
  children: View[] = [];
  box: Rect;
  dead = false;
  /** Set on what has a surface in the window server. */
  surface?: { handle: number; level: number; pid: number; space: number; colour: number[] };

  constructor(
    readonly role: string,
    readonly spec: Spec = {},
  ) {
    super(0, 0);
    const [x, y, width, height] = spec.at ?? [0, 0, 0, 0];
    this.box = { x, y, width, height };
    for (const child of spec.children ?? []) this.add(child);
  }

  add(child: View) {
    child.parent = this;
    this.children.push(child);
    if (this.app) child.joinApp(this.app);
    return child;
  }

  joinApp(app: App) {
    Object.assign(this, { app, pid: app.pid, id: app.views.push(this) - 1 });
    for (const child of this.children) child.joinApp(app);
  }

  remove() {
    this.parent!.children = this.parent!.children.filter((child) => child !== this);
    for (const view of this.all()) view.dead = true;
    this.app.desktop.stack = this.app.desktop.stack.filter((view) => !view.dead);
    if (this.app.keyWindow?.dead)
      this.app.keyWindow = this.app.desktop.stack.find((view) => view.app === this.app && view.role === 'AXWindow');
    this.app.notify('AXUIElementDestroyed');
  }

  all(): View[] {
    return [this, ...this.children.flatMap((child) => child.all())];
  }

  /** By title or description. */
  find(name: string) {
    return this.all().find(({ spec }) => spec.AXTitle === name || spec.AXDescription === name)!;
  }

  get frame(): Rect {
    const origin = this.parent?.frame ?? { x: 0, y: 0 };
    return { ...this.box, x: origin.x + this.box.x, y: origin.y + this.box.y };
  }

  /** The window, sheet or menu that it is drawn in. */
  get top(): View {
    return this.surface || !this.parent ? this : this.parent.top;
  }

  get window(): View | undefined {
    return this.role === 'AXWindow' ? this : this.parent?.window;
  }

  /** The innermost sheet on this window, or else the window. */
  get keyTarget(): View {
    return this.children.find(({ role }) => role === 'AXSheet')?.keyTarget ?? this;
  }

  /** Of a window or sheet. */
  focused?: View;

  get onScreen(): boolean {
    const window = this.window ?? this;
    return !window.spec.AXMinimized && window.surface!.space === this.app.desktop.space;
  }

  hit(point: Point): View {
    return this.children.findLast((child) => !child.surface && contains(child.frame, point))?.hit(point) ?? this;
  }

  change(attribute: `AX${string}`, value: unknown) {
    this.spec[attribute] = value;
    this.app.notify('AXValueChanged');
  }

  attribute(name: string): unknown {
    const given = this.spec[name];
    if (given !== undefined) return typeof given === 'function' ? given(this) : given;
    if (name === 'AXPosition') return new AXValue(1, this.frame.x, this.frame.y);
    if (name === 'AXSize') return new AXValue(2, this.box.width, this.box.height);
    if (name === 'AXFocused') return this.top.focused === this && this.app.keyWindow?.keyTarget === this.top;
    return { AXRole: this.role, AXParent: this.parent, AXChildren: this.children }[name];
  }
}

export interface Bundle {
  name: string;
  id: string;
  path: string;
  start(app: App, args: string[]): void;
}

export class App {
  readonly pid = ++lastPid;
  readonly views: View[] = [];
  readonly log = new EventLog(() => {});
  readonly root: View;
  keyWindow?: View;
  frozen = false;
  /** Keys that came while it was frozen. */
  readonly unread: (() => void)[] = [];
  /** Like a game, it has no accessibility at all. */
  deaf = false;
  regular = true;
  /** Like Chromium, it takes no posted event but a signed key. */
  wary = false;
  /** The handle of the window that it has been told is active. */
  feigned?: number;
  /** The app that an XPC service works for. */
  responsible?: App;

  constructor(
    readonly desktop: Desktop,
    readonly bundle: Omit<Bundle, 'start'>,
  ) {
    this.root = new View('AXApplication', {
      AXTitle: bundle.name,
      AXChildren: () => this.root.children.filter((child) => !child.surface || child.surface.space === desktop.space),
      AXWindows: () => (this.root.attribute('AXChildren') as View[]).filter(({ role }) => role === 'AXWindow'),
      AXMenuBar: () => this.root.children.find(({ role }) => role === 'AXMenuBar'),
      AXFocusedWindow: () => this.keyWindow?.keyTarget,
      AXFocusedUIElement: () => this.keyWindow?.keyTarget.focused,
      AXMainWindow: () => this.keyWindow,
      setters: { AXFrontmost: () => desktop.activate(this, 'AXFrontmost') },
    });
    this.root.joinApp(this);
    desktop.apps.push(this);
  }

  /** Gives a view a surface. An app in the background opens its windows behind the front one. */
  show(view: View, parent = this.root, level = 0, pid = this.pid) {
    const { desktop } = this;
    const handle = ++lastHandle;
    view.surface = { handle, level, pid, space: desktop.space, colour: [40 + (handle % 9) * 20, 200, 220] };
    parent.add(view);
    const behind = desktop.front === this ? 0 : desktop.stack.findIndex((other) => other.app !== desktop.front);
    desktop.stack.splice(behind < 0 ? desktop.stack.length : behind, 0, view);
    if (view.role === 'AXWindow' && view.spec.AXSubrole !== 'AXUnknown') this.keyWindow = view;
    this.notify('AXCreated');
    return view;
  }

  notify(notification: string) {
    for (const observer of this.desktop.observers)
      if (observer.pid === this.pid && observer.names.has(notification))
        observer.client.post([observer.listener, 0, this.root, notification]);
  }

  wake() {
    this.frozen = false;
    for (const deliver of this.unread.splice(0)) deliver();
  }

  quit() {
    for (const child of this.root.children) child.remove();
    this.desktop.apps = this.desktop.apps.filter((app) => app !== this);
  }
}

export class Desktop {
  apps: App[] = [];
  bundles: Bundle[] = [];
  /** Front to back within each level. */
  stack: View[] = [];
  front?: App;
  /** An app that has the keyboard without being in front, as Spotlight does. */
  keyThief?: App;
  space = 1;
  displays = [
    { id: 2, name: 'Side Display', bounds: { x: -800, y: -100, width: 800, height: 600 }, scale: 1 },
    { id: 1, name: 'Built-in Retina Display', bounds: { x: 0, y: 0, width: 1440, height: 900 }, scale: 2 },
  ];
  granted = { accessibility: true, input: true, capture: true, recording: true };
  prompts: string[] = [];
  session: 'open' | 'locked' | 'none' = 'open';
  /** Whether the system says which app is responsible for deskhand. */
  namesResponsibleApp = true;
  /** Ways of activating an app that report success and do nothing. */
  ignored = new Set<string>();
  activations: string[] = [];
  pointer = { x: 5, y: 5 };
  layout = 'us';
  inputMethod = false;
  /** As macOS does from version 15. */
  signsEvents = true;
  keysDown = new Set<number | string>();
  lastPress = new Map<number, number>();
  observers = new Set<Thing>();
  taps = new Set<Thing>();
  panels = new Set<Thing>();
  pasteboard = { items: [] as Map<string, Buffer | Thing>[], changeCount: 0 };
  /** Every program that was run, with its arguments and input. */
  programs: { name: string; args: string[]; input: string }[] = [];
  /** Rules of the system that deskhand broke. */
  faults: string[] = [];

  constructor(readonly root: string) {}

  install(name: string, id: string, start: Bundle['start'], frameworks: string[] = []) {
    const path = join(this.root, 'Applications', `${name}.app`);
    for (const folder of ['MacOS', ...frameworks.map((each) => `Frameworks/${each}`)])
      mkdirSync(join(path, 'Contents', folder), { recursive: true });
    writeFileSync(join(path, 'Contents/MacOS', name), '');
    this.bundles.push({ name, id, path, start });
  }

  launch(name: string, args: string[] = []) {
    const bundle = this.bundles.find((each) => each.name === name)!;
    const app = new App(this, bundle);
    bundle.start(app, args);
    return app;
  }

  /** What shows, front to back. */
  get showing() {
    return this.stack.filter((view) => view.onScreen).toSorted((a, b) => b.surface!.level - a.surface!.level);
  }

  /** The front app's menu bar, or one of its menus, if that is what lies there. */
  menuAt(point: Point) {
    const bar = this.front?.root.attribute('AXMenuBar') as View | undefined;
    return bar?.all().findLast((view) => /^AXMenu(Bar)?$/.test(view.role) && contains(view.frame, point));
  }

  raise(window: View) {
    const group = this.stack.filter((view) => view.window === window);
    const others = this.stack.filter((view) => view.window !== window);
    this.stack = [...group, ...others];
  }

  activate(app: App, way = 'person') {
    this.activations.push(way);
    if (this.ignored.has(way)) return;
    this.front = app;
    if (!app.keyWindow) return;
    this.space = app.keyWindow.surface!.space;
    this.raise(app.keyWindow);
  }

  /** What the pasteboard holds, asking its owner for what was only promised. */
  async pasted(type = 'public.utf8-plain-text') {
    const [item] = this.pasteboard.items;
    const owner = item?.get(type);
    if (owner && !Buffer.isBuffer(owner)) await owner.client.post([0, 0, owner, type, owner]);
    const data = item?.get(type);
    return Buffer.isBuffer(data) ? data.toString() : undefined;
  }

  copy(...items: Record<string, Buffer | string>[]) {
    const made = items.map((item) => new Map(Object.entries(item).map(([type, data]) => [type, Buffer.from(data)])));
    this.pasteboard = { items: made, changeCount: this.pasteboard.changeCount + 1 };
  }
}
