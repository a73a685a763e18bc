// What the library returns and `--json` prints, and the line that stands for each in plain text.
import type { State } from './element.ts';
import { formatRect, type Rect } from './geometry.ts';
import { quote } from './quote.ts';
import type { Role } from './roles.ts';

/** How many characters of a name or value a line shows. `read_text` gives the rest. */
export const LINE_TEXT_LIMIT = 200;

export interface WindowInfo {
  id: string;
  kind: 'window' | 'dialog';
  title: string;
  app: string;
  appId: string;
  pid: number;
  bounds: Rect;
  /** 0 is the frontmost. */
  order: number;
  focused: boolean;
  minimized: boolean;
  onScreen: boolean;
  modal: boolean;
  workspace?: number;
  owner?: string;
}

export interface ElementInfo {
  role: Role;
  name: string;
  /** Absent where the words alone are the better target: short static text, and a spreadsheet's cells. */
  ref?: string;
  value?: string;
  /** The whole length, if the name or value is cut. */
  fullLength?: number;
  states: State[];
}

export type Source = 'tree' | 'ocr' | 'image';

export interface Match extends ElementInfo {
  ref: string;
  window: string;
  source: Source;
  bounds?: Rect;
  /** For an image, from 0 to 1. */
  score?: number;
  /** The named row, group or dialog that it is in. */
  within?: string;
  /** What `invoke` can do with it. */
  actions?: string[];
}

export interface Change {
  kind: 'added' | 'changed' | 'removed';
  /** For a window, `ref` is its id. */
  element: ElementInfo;
  /** How deep inside another added element. */
  depth?: number;
  /** What it was, or what else there is to say. */
  detail?: string;
  /** It has gained the focus, and is otherwise as it was. */
  focusOnly?: true;
  /** Only the numbers in its name or value have changed. */
  figuresOnly?: true;
}

export function describeElement({ role, name, ref, value, fullLength, states }: ElementInfo): string {
  const length = fullLength ?? Math.max(name.length, value?.length ?? 0);
  const parts = [role, name && quote(name, LINE_TEXT_LIMIT), ref, value && `=${quote(value, LINE_TEXT_LIMIT)}`];
  return [...parts, length > LINE_TEXT_LIMIT && `(${length} characters)`, ...states].filter(Boolean).join(' ');
}

export function describeMatch(match: Match): string {
  const { bounds, within, source, score } = match;
  const origin = source === 'tree' ? '' : `(${[source, score?.toFixed(2)].filter(Boolean).join(' ')})`;
  return [describeElement(match), bounds && `at ${formatRect(bounds)}`, within && `in ${within}`, origin]
    .filter(Boolean)
    .join(' ');
}

export function nameWindow(window: WindowInfo): string {
  return `${window.kind} ${quote(window.title, LINE_TEXT_LIMIT)} ${window.id}`;
}

export function describeWindow(window: WindowInfo): string {
  const states = (['focused', 'minimized', 'modal'] as const).filter((state) => window[state]);
  return [
    `${nameWindow(window)} app ${quote(window.app, 60)} pid ${window.pid} at ${formatRect(window.bounds)}`,
    ...states,
    window.owner && `of ${window.owner}`,
    window.workspace !== undefined && `workspace ${window.workspace}`,
    !window.onScreen && !window.minimized && 'not shown',
  ]
    .filter(Boolean)
    .join(' ');
}

const CHANGE_MARKS = { added: '+', changed: '~', removed: '-' };

export function describeChange({ kind, element, depth = 0, detail }: Change): string {
  return `${CHANGE_MARKS[kind]} ${' '.repeat(depth)}${describeElement(element)}${detail ? ` ${detail}` : ''}`;
}

export function describeCheck({
  name,
  status,
  detail,
  fix,
}: {
  name: string;
  status: string;
  detail: string;
  fix?: string;
}): string {
  return `${name}: ${status}. ${detail}${fix ? ` Fix: ${fix}` : ''}`;
}
