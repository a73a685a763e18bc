// A whole read of a window, with what its caller must be told about it.
import { type Element, flatten, is } from '../../../model/element.ts';
import { CONTROL_ROLES, DIALOG_ROLES } from '../../../model/roles.ts';
import { poll } from '../../../model/time.ts';
import type { SystemWindow, Toolkit } from '../../../model/window.ts';
import type { TreeReading } from '../../tree.ts';
import type { Frame } from './frames.ts';
import { place } from './node.ts';
import { loadedToolkit, wasStartedWith } from './process.ts';
import type { Findings, Walk } from './walk.ts';

const WAKING_MS = 2000;
const PIXELS = 'Use OCR, points and keys';
const OCCLUSION_FLAG = '--disable-backgrounding-occluded-windows';
const RESTART: Record<Toolkit, string | undefined> = {
  chromium: 'ACCESSIBILITY_ENABLED=1 and --force-renderer-accessibility',
  gecko: 'GNOME_ACCESSIBILITY=1',
  qt: 'QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1',
  libreoffice: 'SAL_USE_VCLPLUGIN=gtk3',
  gtk3: 'NO_AT_BRIDGE unset',
  gtk4: 'GTK_A11Y unset',
  appkit: undefined,
  web: undefined,
  unknown: undefined,
};

function missingTree(toolkit: Toolkit): string {
  const setting = RESTART[toolkit];
  if (!setting) return `This app has no accessibility tree. ${PIXELS}.`;
  return `This app exposes no accessibility tree, or not yet. ${PIXELS}, or quit it and start it with launch_app (or with ${setting}).`;
}

export function withoutTree(window: SystemWindow): TreeReading {
  const toolkit = loadedToolkit(window.pid);
  const { handle, kind: role, title: name, bounds } = window;
  const root: Element = { id: `window${handle}`, role, name, states: [], bounds, children: [] };
  const isSystemDialog = toolkit === 'chromium' && role === 'dialog';
  const caveat = isSystemDialog ? `The app gives this dialog no accessibility tree. ${PIXELS}.` : missingTree(toolkit);
  return { root, toolkit, complete: true, caveat };
}

/** While the focus is in Chromium's own controls, such as the address bar, a page goes on telling of the one it had. */
function dropStaleFocus(root: Element): void {
  const holdsFocus = (element: Element): boolean =>
    element.role !== 'document' &&
    ((CONTROL_ROLES.has(element.role) && is(element, 'focused')) || element.children.some(holdsFocus));
  if (!holdsFocus(root)) return;
  const pages = flatten(root).filter(({ role }) => role === 'document');
  for (const element of pages.flatMap((page) => flatten(page)))
    element.states = element.states.filter((state) => state !== 'focused');
}

export async function readWindow(walk: Walk, { top, popups }: Frame, window: SystemWindow): Promise<Element> {
  const { app } = top.at;
  await walk.source.fetchAll(app);
  // Chromium's window gains its children as it wakes.
  const node = await place(app.toolkit === 'chromium' ? { ...top, childCount: await top.at.childCount() } : top);
  const root = await walk.read(node);
  const popped = popups.map(({ at }) => at);
  await walk.adopt(popped, { ...node, clip: undefined }, root);
  if (app.toolkit === 'chromium') dropStaleFocus(root);
  if (!DIALOG_ROLES.has(root.role)) root.role = window.kind;
  if (walk.options.bounds) root.bounds = window.bounds;
  return root;
}

export interface Attempt {
  walk: Walk;
  root: Element;
  ancestors?: Element[];
}

function isBlank({ walk, root }: Attempt, toolkit: Toolkit): boolean {
  return toolkit === 'chromium' && !walk.options.root && flatten(root).every(({ name }, index) => index === 0 || !name);
}

/** Chromium's find bar takes the place of all else in its window's tree. */
function showsOnlyBar({ walk, root }: Attempt, toolkit: Toolkit): boolean {
  const [bar] = root.children;
  const isWhole = toolkit === 'chromium' && !walk.options.root && root.role === 'window';
  return isWhole && bar?.role === 'group' && walk.findings.page === undefined;
}

/** A browser builds its tree a moment after it is first asked, so the first reads of one wait a little for it. */
export async function whenReady({ top }: Frame, read: () => Promise<Attempt>): Promise<Attempt> {
  const { app } = top.at;
  const isBrowser = app.toolkit === 'chromium' || app.toolkit === 'gecko';
  let last!: Attempt;
  const ready = async (): Promise<boolean> => {
    last = await read();
    const { page } = last.walk.findings;
    const lacksPage = page === undefined && isBrowser && last.root.role === 'window';
    return page !== 'loading' && !lacksPage;
  };
  if (!(await ready())) await poll(ready, app.metAt + WAKING_MS - performance.now(), last.walk.options.signal);
  return last;
}

export function conclude(attempt: Attempt, { top }: Frame, window: SystemWindow): TreeReading {
  const { toolkit } = top.at.app;
  const { findings, options } = attempt.walk;
  const caveat = isBlank(attempt, toolkit)
    ? missingTree(toolkit)
    : showsOnlyBar(attempt, toolkit)
      ? 'Chromium hides the rest of the window while this bar has the focus. Escape closes it.'
      : caveatOf(findings, toolkit, window);
  return {
    root: attempt.root,
    ...(attempt.ancestors && { ancestors: attempt.ancestors }),
    toolkit,
    complete: !options.sieve && !findings.skippedOffscreen,
    ...(caveat && { caveat }),
  };
}

function caveatOf(findings: Findings, toolkit: Toolkit, window: SystemWindow): string | undefined {
  const caveats: string[] = [];
  if (findings.cutAt) caveats.push(`The read stopped at ${findings.cutAt}. Scroll, or read one part of the window.`);
  if (findings.partOfText) caveats.push('Only the paragraphs in view can be read. Scroll for the rest.');
  if (findings.blankSheet) caveats.push('Cells show no values while a formula is being edited.');
  if (findings.page === 'loading') caveats.push('The page is empty or still loading. Wait for something on it.');
  if (findings.page === 'too long') caveats.push('Very long page: a floating part may be missing. Use find for it.');
  if (toolkit === 'chromium' && !window.focused && !wasStartedWith(window.pid, OCCLUSION_FLAG)) {
    caveats.push(
      `While this window is covered its tree may be stale. Start the app with launch_app (or ${OCCLUSION_FLAG}).`,
    );
  }
  return caveats.join(' ') || undefined;
}
