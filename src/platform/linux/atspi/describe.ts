// Turns a node into one of our elements, asking only for what its role calls for.
import { type Element, VALUE_LIMIT } from '../../../model/element.ts';
import { type Role, TEXT_FIELD_ROLES } from '../../../model/roles.ts';
import { orElse } from '../dbus.ts';
import type { Accessible, Rule } from './accessible.ts';
import { type Content, cut, isPassword, numberOf, wholeText } from './content.ts';
import { innerText, nameOf } from './names.ts';
import { isWeb, type Node } from './node.ts';
import { isPrompt } from './prompts.ts';
import { EMBEDDED_OBJECT, has, stateSet } from './protocol.ts';
import { isDateField, roleOf } from './roles.ts';
import type { Source } from './source.ts';
import { statesOf } from './states.ts';

const NUMBER_ROLES = new Set<Role>(['slider', 'progressbar', 'meter']);

export function hasValue(role: Role): boolean {
  return TEXT_FIELD_ROLES.has(role) || NUMBER_ROLES.has(role) || role === 'combobox' || role === 'terminal';
}

async function selectedName(list: Accessible | undefined): Promise<string | undefined> {
  const option = await list?.askForElement('Selection', 'GetSelectedChild', 'i', 0).catch(orElse(undefined));
  return option?.name();
}

/** In a list with groups, Chromium goes on calling the first choice selected. The combobox knows the true one's place. */
async function chromiumChoice({ at }: Node): Promise<string | undefined> {
  if (at.app.toolkit !== 'chromium') return undefined;
  const options: Rule = { roles: ['menu item'] };
  const selected = await at.matches({ ...options, states: stateSet('selected') }, 'descendants', 2);
  if (selected.length < 2) return selected[0]?.name();
  const place = Number((await at.attributes()).posinset);
  return place > 0 ? (await at.matches(options, 'descendants', place))[place - 1]?.name() : undefined;
}

/** What a combobox shows: its text if it can be typed in, else its chosen option. */
async function choiceOf(node: Node, source: Source): Promise<Content | undefined> {
  const { at } = node;
  if (at.app.toolkit === 'qt') return { text: node.name };
  if (has(node.states, 'editable')) return wholeText(node, VALUE_LIMIT);
  const chosen =
    at.app.toolkit === 'gtk4'
      ? await innerText(node, source, 6)
      : ((await chromiumChoice(node).catch(orElse(undefined))) ??
        (await selectedName(at)) ??
        (await selectedName(await at.child(0).catch(orElse(undefined)))));
  return chosen ? { text: chosen } : wholeText(node, VALUE_LIMIT);
}

async function valueOf(node: Node, role: Role, source: Source): Promise<Content | undefined> {
  if (role === 'combobox') return choiceOf(node, source);
  if (NUMBER_ROLES.has(role)) return numberOf(node.at);
  const content = await wholeText(node, VALUE_LIMIT);
  if (content && isDateField(node, role)) return { text: content.text.replaceAll('\n', '') };
  return content ?? (role === 'spinbutton' ? numberOf(node.at) : undefined);
}

export async function describe(node: Node, source: Source): Promise<Element> {
  const prompts = isWeb(node.at.app) && (await isPrompt(node));
  const role = prompts ? 'dialog' : await roleOf(node);
  const secret = TEXT_FIELD_ROLES.has(role) && (await isPassword(node));
  const [name, value] = await Promise.all([
    nameOf(node, role, source),
    hasValue(role) && !secret ? valueOf(node, role, source) : undefined,
  ]);
  const shownName = cut({ ...name, text: name.text.replaceAll(EMBEDDED_OBJECT, '').trim() });
  const element: Element = { id: node.at.id, role, name: shownName.text, states: statesOf(node, role), children: [] };
  if (secret) element.states.push('protected');
  if (prompts && !element.states.includes('modal')) element.states.push('modal');
  const shownValue = value && cut(value);
  if (shownValue) element.value = shownValue.text;
  const fullLength = shownValue?.fullLength ?? shownName.fullLength;
  if (fullLength) element.fullLength = fullLength;
  return element;
}
