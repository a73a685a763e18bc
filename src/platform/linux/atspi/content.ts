// An element's text and value, got in the way that each toolkit needs.
import { VALUE_LIMIT } from '../../../model/element.ts';
import { orElse } from '../dbus.ts';
import type { Accessible } from './accessible.ts';
import { type Facts, factsOf, isWeb, MOST_DEPTH } from './node.ts';
import { EMBEDDED_OBJECT, has } from './protocol.ts';

export interface Content {
  text: string;
  /** In characters, if that is more than the text holds. */
  fullLength?: number;
}

const LINE = 3;
const MASK = /^[•●∙*✱]+$/;

/** GTK 4 gives an entry that hides its text a plain role, and the real text. The line as drawn gives it away. */
export async function isPassword({ at, role, states }: Facts): Promise<boolean> {
  if (role === 'password text') return true;
  if (at.app.toolkit !== 'gtk4' || (role !== 'text' && role !== 'entry') || has(states, 'multiline')) return false;
  return MASK.test(await at.ask<string>('Text', 'GetStringAtOffset', 'iu', 0, LINE).catch(orElse('')));
}

/** The element's own text, with a mark for each child. Undefined if it has none. Never for a password field. */
export async function ownText(at: Accessible, limit: number): Promise<Content | undefined> {
  const count = (): Promise<number | undefined> =>
    at.property<number>('Text', 'CharacterCount').catch(orElse(undefined));
  const counted = !clampsEnd(at) || limit === Infinity;
  const known = counted ? await count() : undefined;
  if (counted && known === undefined) return undefined;
  const text = known === 0 ? '' : await at.text(0, Math.min(known ?? Infinity, limit)).catch(orElse(undefined));
  if (text === undefined) return undefined;
  const length = known ?? (text.length < limit ? 0 : ((await count()) ?? 0));
  return length > limit ? { text, fullLength: length } : { text };
}

/** The others give nothing if asked for more text than there is. */
function clampsEnd({ app: { toolkit } }: Accessible): boolean {
  return toolkit === 'chromium' || toolkit === 'gtk3';
}

export function cut({ text, fullLength }: Content): Content {
  if (text.length <= VALUE_LIMIT) return { text, fullLength };
  const characters = Array.from(text);
  if (characters.length <= VALUE_LIMIT) return { text, fullLength };
  return { text: characters.slice(0, VALUE_LIMIT).join(''), fullLength: fullLength ?? characters.length };
}

/** In Chromium, a part of a date has its text only as an attribute, which is 0 while the part is empty. */
async function spunText(at: Accessible): Promise<Content> {
  const { valuetext = '', placeholder } = await at.attributes();
  return { text: valuetext === '0' ? (placeholder ?? valuetext) : valuetext };
}

const INLINE = new Set(['link', 'static', 'image', 'push button', 'subscript', 'superscript', 'mark', 'label']);

/** The text with that of its children in their places. */
export async function wholeText(facts: Facts, limit = Infinity, depth = 0): Promise<Content | undefined> {
  if (await isPassword(facts)) return undefined;
  const own = await ownText(facts.at, limit);
  if (own?.text === '' && facts.role === 'spin button' && !has(facts.states, 'editable')) return spunText(facts.at);
  if (own?.text && facts.role === 'spin button' && facts.at.app.toolkit === 'chromium') {
    // A number field keeps its old text if the new one is as long.
    const { valuetext, 'text-input-type': type } = await facts.at.attributes();
    if (type === 'number' && valuetext) return { text: valuetext };
  }
  if (!own?.text.includes(EMBEDDED_OBJECT)) return own;
  const [first, ...runs] = own.text.split(EMBEDDED_OBJECT);
  if (!isWeb(facts.at.app) || depth > MOST_DEPTH) return { ...own, text: [first, ...runs].join('') };
  const inner = await Promise.all(
    runs.map(async (_, index) => {
      const link = await facts.at.askForElement('Hypertext', 'GetLink', 'i', index);
      const child = await link?.askForElement('Hyperlink', 'GetObject', 'i', 0);
      if (!child) return { text: '', inline: true };
      const childFacts = await factsOf(child);
      const text = (await wholeText(childFacts, limit, depth + 1))?.text ?? '';
      return { text, inline: INLINE.has(childFacts.role) };
    }),
  );
  let text = first!;
  for (const [index, child] of inner.entries()) {
    const before = child.inline || text === '' || text.endsWith('\n') ? '' : '\n';
    const after = child.inline || runs[index] === '' ? '' : '\n';
    text += before + child.text + after + runs[index];
  }
  return { ...own, text };
}

export async function numberOf(at: Accessible): Promise<Content | undefined> {
  const number = await at.property<number>('Value', 'CurrentValue').catch(orElse(undefined));
  // Browsers keep single precision, which would show as 0.30000001192.
  if (number === undefined || !Number.isFinite(number)) return undefined;
  return { text: String(Number.isInteger(number) ? number : Number(number.toPrecision(7))) };
}
