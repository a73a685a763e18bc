// Native tables, trees and lists, which have cells but no rows, and make each cell when asked for it.
import { type Element, flatten, is } from '../../../model/element.ts';
import { union } from '../../../model/geometry.ts';
import { SELECTABLE_ROLES } from '../../../model/roles.ts';
import { orElse } from '../dbus.ts';
import type { Accessible } from './accessible.ts';
import type { Node } from './node.ts';
import { followRows, lasting } from './qt-tree.ts';
import { type Hit, indexesOf, probe, SMALLEST, type Span, spanAround, viewOf, widen } from './spans.ts';
import type { Walk } from './walk.ts';

const MOST_CELLS = 10_000;
const MOST_SEARCHED_CELLS = 500_000;
const SEARCH_BATCH = 2000;
export const MOST_COLUMNS = 200;
const FEW_CELLS = 30;
const FEW_COLUMNS = 16;
export const ROW_PART = 'row';

export function cellAt(table: Accessible, row: number, column: number): Promise<Accessible | undefined> {
  return table.askForElement('Table', 'GetAccessibleAt', 'ii', row, column).catch(orElse(undefined));
}

export async function rowIndexOf(cell: Node): Promise<number> {
  return cell.parent!.at.ask('Table', 'GetRowAtIndex', 'i', await cell.at.index());
}

export function sizeOf(table: Accessible): Promise<[rows: number, columns: number]> {
  return Promise.all([table.property<number>('Table', 'NRows'), table.property<number>('Table', 'NColumns')]);
}

async function spansInView(node: Node, rows: number, columns: number): Promise<[rows: Span, columns: Span]> {
  const allColumns = { first: 0, end: Math.min(columns, MOST_COLUMNS) };
  if (rows * columns <= FEW_CELLS) return [{ first: 0, end: rows }, allColumns];
  const view = await viewOf(node);
  if (!view) return [{ first: 0, end: 0 }, allColumns];
  const hits = await probe(node, view, columns > 1);
  const turn = (member: string): Promise<Hit[]> =>
    Promise.all(
      hits.map(async (hit) => ({ ...hit, index: await node.at.ask<number>('Table', member, 'i', hit.index) })),
    );
  return [
    spanAround(await turn('GetRowAtIndex'), view, 'y', SMALLEST.row, rows),
    columns <= FEW_COLUMNS
      ? allColumns
      : spanAround(await turn('GetColumnAtIndex'), view, 'x', SMALLEST.column, columns),
  ];
}

/** GTK 3 puts a column's icon and text in cells of their own, inside a nameless one, which is named after them. */
function withoutParts(cell: Element): Element {
  return { ...cell, children: cell.children.filter(({ role }) => role !== 'cell') };
}

/** A row takes its id from its first cell, which stays with it as rows come and go. */
export async function readRow(walk: Walk, table: Node, index: number, columns: Span): Promise<Element | undefined> {
  const wanted = [0, ...indexesOf(columns).filter((column) => column > 0)];
  const [made, ...others] = await Promise.all(wanted.map((column) => cellAt(table.at, index, column)));
  const first = made && (await lasting(table, made));
  if (!first) return undefined;
  const row: Element = { id: `${first.id}#${ROW_PART}`, role: 'row', name: '', states: [], children: [] };
  await walk.adopt([first, ...others.filter((cell) => cell !== undefined)], table, row);
  const cells = (row.children = row.children.map(withoutParts));
  for (const element of [row, ...cells]) element.position = index;
  if (cells.length === 0 || table.role === 'list') return cells[0];
  row.name = cells.find((cell) => cell.name)?.name ?? '';
  row.states = [
    ...(['selected', 'offscreen', 'hidden'] as const).filter((state) => cells.every((cell) => is(cell, state))),
    ...(['expanded', 'collapsed'] as const).filter((state) => cells.some((cell) => is(cell, state))).slice(0, 1),
  ];
  const bounds = cells.flatMap((cell) => cell.bounds ?? []);
  if (bounds.length > 0) row.bounds = union(bounds);
  return row;
}

/**
 * A read of the document takes in the rows out of view too, unless it looks for what no row holds.
 * Rows are alike, so one that shows tells whether the others can hold a checkbox.
 */
async function wantsAllRows(walk: Walk, table: Node, sample: number, columns: Span): Promise<boolean> {
  const { reach, sieve } = walk.options;
  if (reach === 'screen') return false;
  if (!sieve?.roles || sieve.roles.some((role) => SELECTABLE_ROLES.has(role))) return true;
  if (!sieve.roles.includes('checkbox')) return false;
  const row = await readRow(walk.aside(), table, sample, columns);
  return !row || flatten(row).some(({ role }) => role === 'checkbox');
}

async function namesOf(cell: Accessible | undefined): Promise<string[]> {
  if (!cell) return [];
  const name = await cell.name();
  return name ? [name] : Promise.all((await cell.children()).map((part) => part.name()));
}

/**
 * The rows with the text that is sought, told by names alone, and how many rows that took. A namesake may be anywhere,
 * so the search goes on past a match, until it has found too many to read.
 */
async function rowsSought(
  walk: Walk,
  { at }: Node,
  rows: Span,
  columns: Span,
  most: number,
): Promise<{ found: number[]; searched: number }> {
  const { sieve, signal } = walk.options;
  const holds = async (row: number): Promise<boolean> => {
    const names = indexesOf(columns).map((column) => cellAt(at, row, column).then(namesOf).catch(orElse([])));
    return (await Promise.all(names)).flat().some((name) => sieve!.cellText!(name));
  };
  const step = Math.ceil(SEARCH_BATCH / (columns.end - columns.first));
  const found: number[] = [];
  let first = rows.first;
  while (first < rows.end && found.length < most) {
    signal?.throwIfAborted();
    const batch = indexesOf({ first, end: Math.min(rows.end, first + step) });
    const verdicts = await Promise.all(batch.map(holds));
    found.push(...batch.filter((_, index) => verdicts[index]));
    first += batch.length;
  }
  return { found, searched: first - rows.first };
}

async function headersOf(table: Node, columns: Span): Promise<Accessible[]> {
  const { at, role } = table;
  if (role === 'list') return [];
  const headers = indexesOf(columns).map((column) =>
    at.askForElement('Table', 'GetColumnHeader', 'i', column).catch(orElse(undefined)),
  );
  const present = (await Promise.all(headers)).filter((header) => header !== undefined);
  return Promise.all(present.map((header) => lasting(table, header)));
}

/** False if the element is no such table, and is to be read like any other. */
export async function readTable(walk: Walk, node: Node, element: Element): Promise<boolean> {
  if (node.at.app.toolkit === 'gtk4') return false;
  const [rows, columns] = await sizeOf(node.at).catch(orElse([0, 0] as const));
  if (columns <= 0) return false;
  const [[rowSpan, columnsInView]] = await Promise.all([spansInView(node, rows, columns), followRows(node)]);
  let columnSpan = columnsInView;
  let wanted = indexesOf(rowSpan);
  /** Rows that are known not to hold what is sought. They do not count as unread. */
  let ruledOut = 0;
  if (await wantsAllRows(walk, node, rowSpan.first, { first: 0, end: Math.min(columns, MOST_COLUMNS) })) {
    if (columns <= MOST_COLUMNS) columnSpan = { first: 0, end: columns };
    const rowsOf = (cells: number): number => Math.floor(cells / (columnSpan.end - columnSpan.first));
    if (walk.options.sieve?.cellText && rows * columns > SEARCH_BATCH) {
      // A row that shows is the one meant, unless it has a namesake nearby.
      const span = widen(rowSpan, rows, rowsOf(walk.options.sieve.matched ? MOST_CELLS : MOST_SEARCHED_CELLS));
      const { found, searched } = await rowsSought(walk, node, span, columnSpan, rowsOf(MOST_CELLS));
      [wanted, ruledOut] = [found, searched - found.length];
    } else {
      wanted = indexesOf(widen(rowSpan, rows, rowsOf(MOST_CELLS)));
    }
    const covered = wanted.length + ruledOut;
    if (covered < rows) walk.findings.cutAt = `${covered} of a table's ${rows} rows`;
  } else if (walk.options.reach !== 'screen') {
    ruledOut = rows - wanted.length;
  }
  const [, lines] = await Promise.all([
    headersOf(node, columnSpan).then((headers) => walk.adopt(headers, node, element)),
    Promise.all(wanted.map((index) => readRow(walk, node, index, columnSpan))),
  ]);
  const read = lines.filter((row) => row !== undefined);
  element.children = element.children.concat(read);
  delete element.unread;
  walk.leaveUnread(element, rows - read.length - ruledOut);
  return true;
}
