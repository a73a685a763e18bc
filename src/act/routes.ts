// Which route suits which element: the one table, for both systems.
import type { State } from '../model/element.ts';
import { MENU_ITEM_ROLES, TEXT_FIELD_ROLES, type Role } from '../model/roles.ts';
import type { Toolkit } from '../model/window.ts';
import type { Mode } from '../model/vocabulary.ts';
import type { Delivery } from '../platform/input.ts';

export type Route = 'accessibility' | Delivery;
/** From the least intrusive to the most. */
export const ROUTES: readonly Route[] = ['accessibility', 'aimed', 'real'];

export type Gesture =
  /** A plain click. */
  | 'press'
  /** Any other use of the pointer. */
  | 'pointer'
  | 'drag'
  /** A drag from one window into another. */
  | 'drop'
  | 'keys'
  | 'focus'
  | 'text'
  | 'number'
  | 'select'
  /** Choosing from a menu or list without opening it. */
  | 'choose'
  | 'reveal'
  /** An accessibility action asked for by name. */
  | 'action';

type Kind = { role: Role; name?: string; states?: State[] };

interface Rule {
  gesture: Gesture;
  toolkits?: Toolkit[];
  roles?: Role[];
  name?: RegExp;
  state?: State;
  routes: readonly Route[];
  /** How long the app waits before it acts on the accessibility route. */
  lagMs?: number;
}

const INPUT: Route[] = ['aimed', 'real'];
const INPUT_FIRST: Route[] = ['aimed', 'accessibility', 'real'];
export const BROWSERS: Toolkit[] = ['chromium', 'gecko', 'web'];
const GTK3: Toolkit[] = ['gtk3', 'libreoffice'];
const PRESSABLE: Role[] = [
  'button',
  'link',
  'checkbox',
  'radio',
  'switch',
  'tab',
  'combobox',
  'option',
  ...MENU_ITEM_ROLES,
];

/** The first rule that fits decides. Without one, the routes are tried from the least intrusive. */
const RULES: Rule[] = [
  // These animate an accessibility press before they act on it, and drop a second one that comes meanwhile.
  { gesture: 'press', toolkits: ['gtk4'], roles: ['button'], routes: INPUT_FIRST, lagMs: 270 },
  { gesture: 'press', toolkits: ['qt'], roles: ['button'], routes: INPUT_FIRST, lagMs: 120 },
  // GTK 3 runs a modal dialog inside the accessibility call that opened it, and can then hang at the next key.
  { gesture: 'press', toolkits: GTK3, roles: ['button', 'link', ...MENU_ITEM_ROLES], routes: INPUT_FIRST },
  { gesture: 'choose', toolkits: GTK3, roles: ['menuitem'], routes: INPUT_FIRST },
  // A list that accessibility opens takes the person's keyboard.
  { gesture: 'press', toolkits: [...GTK3, 'qt'], roles: ['combobox'], routes: INPUT_FIRST },
  // Firefox opens no list and no file dialog from a window that is not active.
  { gesture: 'press', toolkits: ['gecko'], roles: ['combobox'], routes: INPUT },
  { gesture: 'press', toolkits: ['gecko'], roles: ['button'], name: /…/, routes: INPUT },
  // Its press comes without pointer events, and many pages open their menus at those.
  { gesture: 'press', toolkits: ['gecko'], roles: ['button'], state: 'collapsed', routes: INPUT_FIRST },
  // These accept a choice from a closed list, and the app never hears of it.
  { gesture: 'choose', toolkits: ['qt', 'gecko'], roles: ['combobox'], routes: INPUT },
  { gesture: 'press', toolkits: ['qt', 'gecko'], roles: ['option'], routes: INPUT },
  { gesture: 'select', toolkits: ['gecko'], routes: INPUT },
  // Firefox tells the page nothing of a number set in a field, and Chromium drops it if the field is empty.
  { gesture: 'number', toolkits: ['gecko', 'chromium'], roles: ['spinbutton'], routes: INPUT },
  { gesture: 'press', roles: PRESSABLE, routes: ROUTES },
  // The default action of a field submits it, and that of a row opens it. A click does neither.
  { gesture: 'press', routes: INPUT },
  { gesture: 'drop', routes: ['real'] },
  // A page may show a written value without its scripts having heard of it.
  { gesture: 'text', toolkits: BROWSERS, routes: INPUT },
  // Asking these for focus activates the window.
  {
    gesture: 'focus',
    toolkits: ['gtk3', 'chromium', 'gecko', 'libreoffice'],
    roles: [...TEXT_FIELD_ROLES, 'combobox', 'terminal'],
    routes: INPUT_FIRST,
  },
  { gesture: 'focus', toolkits: ['qt', 'gtk4'], routes: INPUT_FIRST },
];

function ruleFor(gesture: Gesture, toolkit: Toolkit, element: Kind | undefined): Rule | undefined {
  return RULES.find(
    (rule) =>
      rule.gesture === gesture &&
      (rule.toolkits?.includes(toolkit) ?? true) &&
      (!rule.roles || (element && rule.roles.includes(element.role))) &&
      (!rule.state || element?.states?.includes(rule.state)) &&
      (rule.name?.test(element?.name ?? '') ?? true),
  );
}

export function routesFor(gesture: Gesture, toolkit: Toolkit, element: Kind | undefined, mode: Mode): Route[] {
  const routes = ruleFor(gesture, toolkit, element)?.routes ?? ROUTES;
  if (mode === 'background') return routes.filter((route) => route !== 'real');
  // Some things have no gesture, such as setting a slider to an exact number.
  return mode === 'foreground' ? ['real', ...routes.filter((route) => route === 'accessibility')] : [...routes];
}

export function lagOf(gesture: Gesture, toolkit: Toolkit, element: Kind | undefined): number {
  return ruleFor(gesture, toolkit, element)?.lagMs ?? 0;
}

/** How long a toolkit may be silent between the events of one change. */
export function quietOf(toolkit: Toolkit | undefined): number {
  // Firefox passes a page's changes to its main process in batches, a frame or two apart.
  return toolkit === 'gecko' ? 50 : 8;
}

/** Firefox goes on telling of the focus that it had when its window last had the keyboard, until a moment after it has it again. */
export function focusLagOf(toolkit: Toolkit): number {
  return toolkit === 'gecko' ? 150 : 0;
}
