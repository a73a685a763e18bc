// A trace is a text file: a version line, fields, then sections. Further lines of each are indented, which keeps
// text from the screen from passing for a field or a heading.
import { quote } from '../model/quote.ts';

const HEADER = 'deskhand trace 1';
const FIELDS = ['time', 'tool', 'note', 'target', 'route', 'outcome'] as const;
const SECTIONS = ['diff', 'tree'] as const;
const FIELD_LIMIT = 4000;
const SECTION_LIMIT = 1_000_000;

export type TraceText = Partial<Record<(typeof FIELDS)[number] | (typeof SECTIONS)[number], string>>;

/** Escapes what could break a line or drive a terminal, and leaves quotes alone so that a target can be grepped. */
function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029\p{Bidi_Control}]/gu, (mark) => quote(mark).slice(1, -1));
}

function cut(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, limit)}… (${text.length - limit} more characters)` : text;
}

function indented(text: string, limit: number): string {
  return cut(text, limit).split('\n').map(oneLine).join('\n  ');
}

/** The last sections can be appended to a trace that lacks them. */
export function formatSections(trace: TraceText): string {
  return SECTIONS.map((name) => (trace[name] ? `\n${name}:\n  ${indented(trace[name], SECTION_LIMIT)}\n` : '')).join(
    '',
  );
}

export function formatTrace(trace: TraceText): string {
  const fields = FIELDS.flatMap((name) => (trace[name] ? `${name}: ${indented(trace[name], FIELD_LIMIT)}` : []));
  return [HEADER, ...fields, formatSections(trace)].join('\n');
}

/** Undefined for a file of another kind or version. */
export function parseTrace(text: string): TraceText | undefined {
  if (!text.startsWith(`${HEADER}\n`)) return undefined;
  const entries = text.split(/\n(?! {2})/);
  const valueOf = (label: string): string | undefined =>
    entries
      .find((entry) => entry.startsWith(label))
      ?.slice(label.length)
      .replaceAll('\n  ', '\n');
  return Object.fromEntries([
    ...FIELDS.map((name) => [name, valueOf(`${name}: `)]),
    ...SECTIONS.map((name) => [name, valueOf(`${name}:\n  `)]),
  ]) as TraceText;
}
