import { type Role, ROLES } from '../../../model/roles.ts';
import { orElse } from '../dbus.ts';
import { ownName } from './names.ts';
import { isWeb, type Node } from './node.ts';
import { has, NATIVE_ROLES, type NativeRole } from './protocol.ts';

/** Each native role stands first under what it usually is; any that is not listed is `generic`. */
const USUAL: Partial<Record<Role, NativeRole[]>> = {
  alert: ['alert', 'notification', 'info bar'],
  article: ['article'],
  button: ['push button', 'toggle button', 'push button menu'],
  canvas: ['canvas', 'drawing area'],
  cell: ['table cell'],
  checkbox: ['check box'],
  columnheader: ['column header', 'table column header'],
  combobox: ['combo box'],
  dialog: ['dialog', 'file chooser', 'color chooser', 'font chooser'],
  document: [
    'document frame',
    'document spreadsheet',
    'document presentation',
    'document text',
    'document web',
    'document email',
  ],
  form: ['form'],
  group: ['grouping', 'calendar', 'block quote', 'audio', 'video', 'log'],
  heading: ['heading'],
  img: ['image', 'icon', 'animation', 'image map', 'chart', 'desktop icon'],
  label: ['label', 'accelerator label', 'caption'],
  link: ['link'],
  list: ['list', 'description list'],
  listbox: ['list box'],
  listitem: ['list item', 'description term', 'description value'],
  menu: ['menu', 'popup menu'],
  menubar: ['menu bar'],
  menuitem: ['menu item', 'tearoff menu item'],
  menuitemcheckbox: ['check menu item'],
  menuitemradio: ['radio menu item'],
  meter: ['level bar', 'rating'],
  paragraph: ['paragraph'],
  progressbar: ['progress bar'],
  radio: ['radio button'],
  region: ['landmark'],
  row: ['table row'],
  rowheader: ['row header', 'table row header'],
  scrollarea: ['scroll pane'],
  scrollbar: ['scroll bar'],
  separator: ['separator'],
  slider: ['slider', 'dial'],
  spinbutton: ['spin button'],
  status: ['status bar', 'timer'],
  switch: ['switch'],
  tab: ['page tab'],
  table: ['table', 'tree table'],
  tablist: ['page tab list'],
  terminal: ['terminal'],
  text: ['static'],
  textbox: ['text', 'entry', 'password text', 'editbar', 'date editor'],
  toolbar: ['tool bar'],
  tooltip: ['tool tip'],
  tree: ['tree'],
  treeitem: ['tree item'],
  window: ['frame'],
};

/** What else may turn out to have a role, by its place or its attributes. */
const ALSO: Partial<Record<Role, NativeRole[]>> = {
  alertdialog: ['alert', 'dialog'],
  banner: ['landmark'],
  canvas: ['panel'],
  complementary: ['landmark'],
  contentinfo: ['landmark'],
  dialog: ['panel'],
  form: ['landmark'],
  group: ['panel'],
  listbox: ['menu', 'popup menu', 'list'],
  main: ['landmark'],
  menuitem: ['menu'],
  navigation: ['landmark'],
  option: ['menu item', 'list item'],
  radiogroup: ['panel'],
  searchbox: ['entry'],
  switch: ['toggle button', 'check box'],
  tabpanel: ['scroll pane'],
  textbox: ['section', 'panel'],
};

const BY_NATIVE = new Map(ROLES.flatMap((role) => (USUAL[role] ?? []).map((native) => [native, role] as const)));

/** Native roles that a page's own ARIA role refines. */
const REFINED = new Set<NativeRole>(['landmark', 'entry', 'toggle button', 'panel', 'scroll pane', 'alert', 'dialog']);

/** Every native role that `roleOf` may turn into one of these. */
export function nativeRolesFor(roles: readonly Role[]): NativeRole[] {
  // Firefox has no elements for text, so any element may hold some.
  if (roles.includes('generic') || roles.includes('text')) return [...NATIVE_ROLES];
  return roles.flatMap((role) => [...(USUAL[role] ?? []), ...(ALSO[role] ?? [])]);
}

function within(node: Node, role: NativeRole, levels: number): boolean {
  const { parent } = node;
  return parent !== undefined && levels > 0 && (parent.role === role || within(parent, role, levels - 1));
}

/** The outermost element of a page's editable region. */
function isEditingHost(node: Node): boolean {
  return has(node.states, 'editable') && !(node.parent && has(node.parent.states, 'editable'));
}

function roleByPlace(node: Node): Role | undefined {
  const { role, parent, at } = node;
  const web = isWeb(at.app);
  switch (role) {
    case 'menu':
      if (parent?.role === 'combo box') return 'listbox';
      // ATK has one element for a submenu and the item that opens it.
      return !web && at.app.toolkit !== 'gtk4' && (parent?.role === 'menu bar' || parent?.role === 'menu')
        ? 'menuitem'
        : undefined;
    case 'menu bar':
      // The wrapper of an open Chromium menu.
      return parent?.role === 'frame' && !parent.name && at.app.toolkit === 'chromium' ? 'generic' : undefined;
    case 'list':
      return within(node, 'combo box', 2) ? 'listbox' : undefined;
    case 'menu item':
      return within(node, 'combo box', 2) ? 'option' : undefined;
    case 'list item':
      return (parent?.role === 'list box' && web) || within(node, 'combo box', 3) ? 'option' : undefined;
    case 'frame':
    case 'panel':
      if (!parent) return undefined;
      // Thunar paints its icons on this.
      if (parent.role === 'directory pane' && node.childCount === 0) return 'canvas';
      return ownName(node) ? 'group' : 'generic';
    case 'section':
      return isEditingHost(node) ? 'textbox' : undefined;
    case 'dialog':
      // GTK 3 calls the widget inside its file dialog a dialog too.
      return parent && at.app.toolkit === 'gtk3' ? 'generic' : undefined;
    case 'file chooser':
    case 'color chooser':
    case 'font chooser':
      return parent ? 'generic' : undefined;
    case 'alert':
      return parent ? undefined : 'alertdialog';
    default:
      return undefined;
  }
}

/** GTK 3 tells a tree view's checkbox from an icon only by its action. */
export async function isToggleCell({ at, role, name, childCount, states }: Node): Promise<boolean> {
  if (role !== 'table cell' || at.app.toolkit !== 'gtk3' || name || childCount || has(states, 'singleLine'))
    return false;
  return (await at.ask('Action', 'GetName', 'i', 0).catch(orElse(''))) === 'toggle';
}

export async function roleOf(node: Node): Promise<Role> {
  if (await isToggleCell(node)) return 'checkbox';
  const role = roleByPlace(node) ?? BY_NATIVE.get(node.role) ?? 'generic';
  if (!isWeb(node.at.app) || !REFINED.has(node.role) || (node.role === 'panel' && !node.name)) return role;
  const attributes = await node.at.attributes();
  if (attributes['text-input-type'] === 'search') return 'searchbox';
  if (attributes['text-input-type'] === 'time') return 'textbox';
  const declared = attributes['xml-roles'] as Role;
  return ALSO[declared]?.includes(node.role) ? declared : role;
}

/** Or a time field, which Firefox calls a panel. */
export function isDateField(node: Node, role: Role): boolean {
  return role === 'textbox' && isWeb(node.at.app) && (node.role === 'date editor' || node.role === 'panel');
}
