// Choosing from menus and drop-down lists.
import { flatten, is, type Element } from '../model/element.ts';
import { DeskhandError, ignoring } from '../model/errors.ts';
import { quote } from '../model/quote.ts';
import { MENU_ITEM_ROLES, type Role } from '../model/roles.ts';
import { Look } from '../perceive/look.ts';
import { labelOf, place } from '../perceive/matching.ts';
import { Fit, fitting } from '../perceive/names.ts';
import { NotYet } from '../perceive/patience.ts';
import { pressKeys } from './keyboard.ts';
import type { Scene } from './scene.ts';
import { subjectOf, type Subject } from './subject.ts';

const OPENING_MS = 1500;
/** Some menus fill themselves once they are open. */
const FILLING_MS = 300;
const MOST_LISTED = 40;
/** Chromium ends an item's name with its key. Without a modifier, it might as well be a word of the name. */
const BARE_KEY = / (?:F\d{1,2}|Del|Esc)$/;

/** The outermost elements with these roles: one level of a menu, without its submenus. */
export function itemsIn(parent: Element, roles: ReadonlySet<Role>): Element[] {
  return parent.children.flatMap((child) =>
    roles.has(child.role) && labelOf(child) ? [child] : itemsIn(child, roles),
  );
}

export function itemNamed(items: Element[], name: string): Element | undefined {
  const fit = fitting(name);
  const levels = [
    items.filter((item) => fit(labelOf(item)) === Fit.exact),
    items.filter((item) => fit(labelOf(item)) === Fit.plain),
    items.filter((item) => MENU_ITEM_ROLES.has(item.role) && fit(labelOf(item).replace(BARE_KEY, '')) <= Fit.plain),
  ];
  const found = levels.find((level) => level.length > 0) ?? [];
  if (found.length <= 1) return found[0];
  throw new DeskhandError(
    'ambiguous',
    `${found.length} items are called ${quote(name, 80)}. Open the list, and click one by its ref.`,
  );
}

export function noSuchItem(name: string, where: string, items: Element[]): DeskhandError {
  const names = items
    .slice(0, MOST_LISTED)
    .map((item) => quote(labelOf(item).trim(), 60) + (is(item, 'disabled') ? ' (disabled)' : ''));
  const more = items.length > MOST_LISTED ? `, and ${items.length - MOST_LISTED} more` : '';
  return new DeskhandError(
    'not_found',
    `${where} has no ${quote(name, 80)}. ${names.length > 0 ? `It has: ${names.join(', ')}${more}` : 'It shows no items'}.`,
  );
}

export async function subjectIn(
  look: Look,
  { window, toolkit }: Subject,
  root: Element,
  item: Element,
): Promise<Subject> {
  return subjectOf(look, { source: 'tree', window, toolkit, ...place(root, item.id)! });
}

/** Does what opens a menu or list, and waits for the named item among those that it brought. */
export async function openAndFind(
  scene: Scene,
  opener: Subject,
  open: () => Promise<void>,
  name: string,
  roles: ReadonlySet<Role>,
): Promise<Subject> {
  const { window } = opener;
  const showing = (root: Element): Element[] =>
    flatten(root).filter((element) => roles.has(element.role) && labelOf(element));
  const earlier = new Set(
    showing((await (await Look.take(scene.eyes, scene.signal)).tree(window)).root).map(({ id }) => id),
  );
  await open();
  return scene
    .wait<Subject | DeskhandError>(async (look, waitedMs) => {
      let { root } = await look.tree(window);
      let items = showing(root).filter(({ id }) => !earlier.has(id));
      const around = items[0] ? place(root, items[0].id)!.ancestors : [];
      // Firefox does not count what is out of view in a drop-down's list.
      const list = around.find(({ unread }) => unread) ?? around.find(({ role }) => role === 'listbox');
      if (list && !itemNamed(items, name)) {
        // A long list shows only some of its items.
        ({ root } = await scene.eyes.platform.tree.read(window, { reach: 'document', root: list.id }));
        items = showing(root).filter(({ id }) => !earlier.has(id));
      }
      const item = itemNamed(items, name);
      if (item) return subjectIn(look, opener, root, item);
      if (items.length > 0 && waitedMs > FILLING_MS) return noSuchItem(name, opener.label, items);
      return new NotYet(() => noSuchItem(name, opener.label, items));
    }, OPENING_MS)
    .then((found) => (found instanceof DeskhandError ? Promise.reject(found) : found));
}

/** Runs work that opens menus, and leaves none open if it fails. */
export async function closingOnFailure<T>(
  scene: Scene,
  subject: Subject,
  roles: ReadonlySet<Role>,
  work: () => Promise<T>,
): Promise<T> {
  const count = async (look: Look): Promise<number> =>
    flatten((await look.tree(subject.window)).root).filter(({ role }) => roles.has(role)).length;
  const closed = await count(scene.before!);
  try {
    return await work();
  } catch (error) {
    // Escape only while a menu shows: one more would close the dialog behind it.
    for (
      let level = 0;
      level < 5 && !scene.signal.aborted && (await count(await Look.take(scene.eyes))) > closed;
      level++
    ) {
      await pressKeys(scene, subject, 'Escape').catch(ignoring('unsupported', 'focus_lost'));
      await scene.flush();
      await scene.stirrings.next(200, scene.signal);
      await scene.stirrings.calm(30, 300, scene.signal);
    }
    throw error;
  }
}
