import type { State } from '../../../model/element.ts';
import { CHECKABLE_ROLES, CONTROL_ROLES, type Role, TEXT_FIELD_ROLES } from '../../../model/roles.ts';
import { ancestor, type Node } from './node.ts';
import { has, type NativeState } from './protocol.ts';
import { isDateField } from './roles.ts';

const SAME_MEANING: [NativeState, State][] = [
  ['modal', 'modal'],
  ['required', 'required'],
  ['invalidEntry', 'invalid'],
  ['busy', 'busy'],
  ['supportsAutocompletion', 'autocomplete'],
];

/** GTK 4 never says enabled, and GTK 3 takes it from a half-checked box, so either word will do. */
function isInsensitive({ states }: Node): boolean {
  return !has(states, 'sensitive') && !has(states, 'enabled');
}

function isDisabled(node: Node): boolean {
  if (isInsensitive(node)) return true;
  // GTK 4 marks only the widget that was made insensitive, not those inside it.
  return node.at.app.toolkit === 'gtk4' && node.parent !== undefined && isDisabled(node.parent);
}

export function statesOf(node: Node, role: Role): State[] {
  const is = (state: NativeState): boolean => has(node.states, state);
  const states = SAME_MEANING.filter(([native]) => is(native)).map(([, state]) => state);
  if (CONTROL_ROLES.has(role) && isDisabled(node)) states.push('disabled');

  if (is('indeterminate') && CHECKABLE_ROLES.has(role)) states.push('mixed');
  else if (is('checked') || is('pressed')) {
    if (role === 'button') states.push('pressed');
    else if (role !== 'tab') states.push('checked');
  }
  // Qt 5 calls its current tab focused, and lends a text area's focus to the viewport inside.
  const qt = node.at.app.toolkit === 'qt';
  if (is('selected') || (qt && role === 'tab' && is('focused'))) states.push('selected');
  if (is('focused') && !(qt && role === 'tab') && (role !== 'generic' || is('focusable'))) states.push('focused');
  if (is('expanded')) states.push('expanded');
  else if (is('expandable')) states.push('collapsed');

  // A date field takes text only in its parts.
  if (TEXT_FIELD_ROLES.has(role) && !isDateField(node, role)) {
    if (is('editable') && !is('readOnly')) states.push('editable');
    else if (role !== 'spinbutton' && !states.includes('disabled')) states.push('readonly');
    if (is('multiline')) states.push('multiline');
    // These complete as keys arrive without saying so.
    const completes = qt ? node.parent?.role === 'combo box' : ancestor(node, (above) => above.role === 'file chooser');
    if (completes && !states.includes('autocomplete')) states.push('autocomplete');
  } else if (is('editable') && (role === 'combobox' || role === 'paragraph' || role === 'document')) {
    states.push('editable');
  }
  if (node.presence !== 'shown') states.push(node.presence);
  return states;
}
