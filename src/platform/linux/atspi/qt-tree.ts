// A tree view in Qt makes a new element for a cell each time that it is asked. The old ones live on and follow their
// item, so we keep the first that we were given, and a row keeps its id.
import QuickLRU from 'quick-lru';
import { orElse } from '../dbus.ts';
import type { Accessible } from './accessible.ts';
import type { Node } from './node.ts';

const MOST_TREES = 20;
const MOST_ROWS = 10_000;
/** Of the rows read last, so many are followed when they move. */
const MOST_FOLLOWED = 200;

/** For each tree, its cells by their index among its children. */
const trees = new QuickLRU<string, QuickLRU<number, Accessible>>({ maxSize: MOST_TREES });

function cellsOf({ at, role }: Node): QuickLRU<number, Accessible> | undefined {
  if (at.app.toolkit !== 'qt' || role !== 'tree') return undefined;
  if (!trees.has(at.id)) trees.set(at.id, new QuickLRU({ maxSize: MOST_ROWS }));
  return trees.get(at.id);
}

const indexOf = (cell: Accessible): Promise<number> => cell.index().catch(orElse(-1));

/** Rows move as branches open and items come and go. Call it before reading them. */
export async function followRows(tree: Node): Promise<void> {
  const cells = cellsOf(tree);
  if (!cells) return;
  const recent = [...cells.entriesDescending()].slice(0, MOST_FOLLOWED);
  const places = await Promise.all(recent.map(async ([was, cell]) => ({ was, cell, now: await indexOf(cell) })));
  const moved = places.filter(({ was, now }) => was !== now);
  for (const { was } of moved) cells.delete(was);
  // What is inside a closed branch claims the place of a header, or none.
  for (const { cell, now } of moved) if (now >= 0 && !cells.has(now)) cells.set(now, cell);
}

/** The element by which this cell or header is known. */
export async function lasting(tree: Node, cell: Accessible): Promise<Accessible> {
  const cells = cellsOf(tree);
  if (!cells) return cell;
  const index = await indexOf(cell);
  const known = cells.get(index);
  const same = known && (await indexOf(known)) === index && (await known.role()) === (await cell.role());
  cells.set(index, same ? known : cell);
  return same ? known : cell;
}
