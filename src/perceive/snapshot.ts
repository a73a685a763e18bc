import type { Element } from '../model/element.ts';
import { DeskhandError, hasCode } from '../model/errors.ts';
import { centreOf, contains, type Rect } from '../model/geometry.ts';
import { fitLines, quote } from '../model/quote.ts';
import { describeElement, type ElementInfo, type WindowInfo } from '../model/results.ts';
import type { SystemWindow } from '../model/window.ts';
import { DEFAULTS } from '../model/vocabulary.ts';
import { withinBudget } from './budget.ts';
import type { Aim, Eyes } from './eyes.ts';
import { infoOfNode, matchOf, refOfNode } from './found.ts';
import { Look } from './look.ts';
import { locateOne } from './misses.ts';
import { plainName } from './names.ts';
import { descendants, outlineOf, type OutlineNode } from './outline.ts';
import { blockerOf } from './viewpoint.ts';

/** The most of the budget that text from OCR takes from a tree that has content. */
const OCR_SHARE = 0.6;

export interface SnapshotOptions {
  /** Add what OCR sees. By default that happens where the tree is empty or thin. */
  ocr?: boolean;
  /** A ref that a cut named: go on from there. */
  from?: string;
  maxBytes?: number;
  signal?: AbortSignal;
}

export interface SnapshotElement extends ElementInfo {
  children?: SnapshotElement[];
  /** How many elements inside it are not listed, because they did not fit or are off screen. */
  missing?: number;
}

export interface Snapshot {
  window: WindowInfo;
  root: SnapshotElement;
  /** What OCR read that the tree does not hold. */
  seen?: ElementInfo[];
  notes: string[];
  /** All of the above as an outline. */
  text: string;
}

interface Subject {
  window: SystemWindow;
  outline: OutlineNode;
  notes: string[];
  /** Set when the subject is a part of the window. */
  part?: { bounds?: Rect };
}

async function wholeWindow(look: Look, query: string | undefined): Promise<Subject> {
  const [window, ...others] = look.choose(query).family;
  const [{ caveat }, outline] = await Promise.all([look.tree(window), look.outline(window)]);
  look.eyes.sightings.figures.see(window, outline, look.takenAt);
  const relatives = others.map(
    (other) => `${blockerOf(other, look.windows) ? 'waiting behind it' : 'also open'}: ${look.name(other)}`,
  );
  return { window, outline, notes: caveat ? [...relatives, caveat] : relatives };
}

async function partOfWindow(look: Look, aim: Aim & { target: string }, wantsBounds: boolean): Promise<Subject> {
  const found = await locateOne(look, aim, { ocr: false });
  if (found.source !== 'tree')
    throw new DeskhandError('invalid', 'a snapshot needs a target in the tree. For pixels, use read_text.');
  const { tree } = look.eyes.platform;
  const { window, element } = found;
  // What a closed list or menu holds is the reason to ask for it.
  const reach = ['combobox', 'menubar', 'menuitem'].includes(element.role) ? 'hidden' : 'document';
  const { root, caveat } = await tree.read(window, { reach, root: element.id, signal: look.signal });
  const bounds = wantsBounds ? (await tree.inspect(window, element.id)).bounds : undefined;
  return { window, outline: outlineOf(root), notes: caveat ? [caveat] : [], part: { bounds } };
}

async function unlistedText(look: Look, { window, outline }: Subject, area = window.bounds): Promise<ElementInfo[]> {
  const known = new Set(descendants(outline).flatMap(({ name, value }) => [plainName(name), plainName(value ?? '')]));
  return (await look.seenText(window))
    .filter(({ text, bounds }) => !known.has(plainName(text)) && contains(area, centreOf(bounds)))
    .map(({ text, bounds }) => ({
      role: 'text',
      name: text,
      states: [],
      ref: matchOf(look.eyes, { source: 'ocr', window, name: text, bounds }).ref,
    }));
}

function print(
  eyes: Eyes,
  { window, outline }: Subject,
  bytes: number,
  from: OutlineNode | undefined,
): { root: SnapshotElement; lines: string[] } {
  const chosen = withinBudget(outline, bytes, from);
  const lines: string[] = [];
  const visit = (node: OutlineNode, depth: number, inSheet: boolean): SnapshotElement => {
    const element: SnapshotElement = infoOfNode(eyes, window, node, inSheet);
    const indent = ' '.repeat(depth);
    lines.push(indent + describeElement(element));
    const shown = node.children.filter((child) => chosen.has(child));
    if (shown.length > 0) element.children = shown.map((child) => visit(child, depth + 1, node.sheet === true));
    // What comes before `from` was on the page before.
    const rest = node.children
      .slice(from && shown[0] ? node.children.indexOf(shown[0]) : 0)
      .filter((child) => !chosen.has(child));
    const unprinted = rest.reduce((sum, child) => sum + 1 + descendants(child).length, 0);
    const opener = (): string => `snapshot ${refOfNode(eyes, window, node)}`;
    if (rest[0]) lines.push(`${indent} … ${unprinted} more (${opener()} from ${refOfNode(eyes, window, rest[0])})`);
    if (node.sheet) lines.push(`${indent} … any other: cell "B7", or read_text cell "A1:F99"`);
    else if (node.unread > 0) lines.push(`${indent} … ${node.unread} more off screen (${opener()})`);
    if (unprinted + node.unread > 0) element.missing = unprinted + node.unread;
    return element;
  };
  return { root: visit(outline, 0, false), lines };
}

function startingNode(eyes: Eyes, outline: OutlineNode, ref: string): OutlineNode {
  const referent = eyes.refs.resolve(ref.trim().toLowerCase());
  const node = descendants(outline).find(({ id }) => referent.source === 'tree' && id === referent.id);
  if (node) return node;
  throw new DeskhandError('stale', `${quote(ref, 20)} is not in this part any more. Take the snapshot without from.`);
}

/** A window's outline as text, for traces. */
export function outlineText(root: Element): string {
  const lines = (node: OutlineNode, depth: number): string[] => [
    ' '.repeat(depth) + describeElement(node),
    ...node.children.flatMap((child) => lines(child, depth + 1)),
  ];
  return lines(outlineOf(root), 0).join('\n');
}

export async function snapshot(eyes: Eyes, aim: Aim, options: SnapshotOptions): Promise<Snapshot> {
  const { maxBytes = DEFAULTS.snapshotBytes, ocr } = options;
  const look = await Look.take(eyes, options.signal);
  const { target } = aim;
  const subject =
    target === undefined
      ? await wholeWindow(look, aim.window)
      : await partOfWindow(look, { ...aim, target }, ocr === true);
  const { outline, notes, part } = subject;
  const window = look.info(subject.window);

  const blindSpot = part ? undefined : await look.blindSpot(subject.window);
  let seen: ElementInfo[] | undefined;
  if (blindSpot && outline.children.length > 0) notes.push('its tree does not tell all that it shows');
  if (ocr ?? blindSpot) {
    try {
      seen = await unlistedText(look, subject, ocr ? part?.bounds : blindSpot);
    } catch (error) {
      if (ocr || !hasCode(error, 'unsupported', 'not_actionable', 'no_permission')) throw error;
      notes.push(`no OCR: ${error.reason}`);
    }
  }

  const heading = `${look.name(subject.window)} app ${quote(window.app, 60)}${window.minimized ? ' minimized' : ''}`;
  const noteLines = notes.map((note) => `note: ${note}`);
  let left = maxBytes - Buffer.byteLength([heading, ...noteLines].join('\n')) - 2;
  const ocrLines = seen
    ? [seen.length > 0 ? 'seen by OCR:' : 'OCR sees no other text', ...seen.map((line) => ` ${describeElement(line)}`)]
    : [];
  const ocrPart = fitLines(
    ocrLines,
    outline.children.length > 0 ? left * OCR_SHARE : left,
    (missing) => ` … ${missing} more (read_text)`,
  );
  left -= Buffer.byteLength(ocrPart.join('\n'));

  const from = options.from === undefined ? undefined : startingNode(eyes, outline, options.from);
  const { root, lines } = print(eyes, subject, left, from);
  if (!part) lines[0] = heading;
  return { window, root, seen, notes, text: [...lines, ...noteLines, ...ocrPart].join('\n') };
}
