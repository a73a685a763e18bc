// AT-SPI's numbers and names, from its D-Bus interface descriptions.

export const ROOT_PATH = '/org/a11y/atspi/accessible/root';
export const NULL_PATH = '/org/a11y/atspi/null';
export const PROPERTIES = 'org.freedesktop.DBus.Properties';
export const REGISTRY = 'org.a11y.atspi.Registry';

export type Interface =
  | 'Accessible'
  | 'Action'
  | 'Application'
  | 'Cache'
  | 'Collection'
  | 'Component'
  | 'EditableText'
  | 'Hyperlink'
  | 'Hypertext'
  | 'Selection'
  | 'Table'
  | 'TableCell'
  | 'Text'
  | 'Value';

/** A program's name on the bus, and a path within it. */
export type Reference = [name: string, path: string];

/** In the order of their numbers. */
// prettier-ignore
export const NATIVE_ROLES = [
  'invalid', 'accelerator label', 'alert', 'animation', 'arrow', 'calendar', 'canvas', 'check box', 'check menu item',
  'color chooser', 'column header', 'combo box', 'date editor', 'desktop icon', 'desktop frame', 'dial', 'dialog',
  'directory pane', 'drawing area', 'file chooser', 'filler', 'focus traversable', 'font chooser', 'frame',
  'glass pane', 'html container', 'icon', 'image', 'internal frame', 'label', 'layered pane', 'list', 'list item',
  'menu', 'menu bar', 'menu item', 'option pane', 'page tab', 'page tab list', 'panel', 'password text', 'popup menu',
  'progress bar', 'push button', 'radio button', 'radio menu item', 'root pane', 'row header', 'scroll bar',
  'scroll pane', 'separator', 'slider', 'spin button', 'split pane', 'status bar', 'table', 'table cell',
  'table column header', 'table row header', 'tearoff menu item', 'terminal', 'text', 'toggle button', 'tool bar',
  'tool tip', 'tree', 'tree table', 'unknown', 'viewport', 'window', 'extended', 'header', 'footer', 'paragraph',
  'ruler', 'application', 'autocomplete', 'editbar', 'embedded', 'entry', 'chart', 'caption', 'document frame',
  'heading', 'page', 'section', 'redundant object', 'form', 'link', 'input method window', 'table row', 'tree item',
  'document spreadsheet', 'document presentation', 'document text', 'document web', 'document email', 'comment',
  'list box', 'grouping', 'image map', 'notification', 'info bar', 'level bar', 'title bar', 'block quote', 'audio',
  'video', 'definition', 'article', 'landmark', 'log', 'marquee', 'math', 'rating', 'timer', 'static',
  'math fraction', 'math root', 'subscript', 'superscript', 'description list', 'description term',
  'description value', 'footnote', 'content deletion', 'content insertion', 'mark', 'suggestion',
  'push button menu', 'switch',
] as const;

export type NativeRole = (typeof NATIVE_ROLES)[number];

// prettier-ignore
const STATE_BITS = {
  active: 1, busy: 3, checked: 4, collapsed: 5, defunct: 6, editable: 7, enabled: 8, expandable: 9, expanded: 10,
  focusable: 11, focused: 12, iconified: 15, modal: 16, multiline: 17, multiselectable: 18, pressed: 20,
  selectable: 22, selected: 23, sensitive: 24, showing: 25, singleLine: 26, visible: 30, managesDescendants: 31, indeterminate: 32,
  required: 33, invalidEntry: 36, supportsAutocompletion: 37, checkable: 41, hasPopup: 42, readOnly: 43,
} as const;

export type NativeState = keyof typeof STATE_BITS;

/** Bits in words of 32, as they travel. */
export type StateSet = readonly number[];

export function has(states: StateSet, state: NativeState): boolean {
  const bit = STATE_BITS[state];
  return ((states[bit >> 5] ?? 0) & (1 << (bit & 31))) !== 0;
}

function bitSet(bits: number[], words: number): number[] {
  const set = Array.from({ length: words }, () => 0);
  for (const bit of bits) set[bit >> 5]! |= 1 << (bit & 31);
  return set;
}

export function stateSet(...states: NativeState[]): StateSet {
  return bitSet(
    states.map((state) => STATE_BITS[state]),
    2,
  );
}

export function roleSet(roles: readonly NativeRole[]): number[] {
  return bitSet(
    roles.map((role) => NATIVE_ROLES.indexOf(role)),
    5,
  );
}

export const LABELLED_BY = 2;
export const FLOWS_TO = 10;
export const FLOWS_FROM = 11;

/** Stands for a child in its parent's text. */
export const EMBEDDED_OBJECT = '\ufffc';
