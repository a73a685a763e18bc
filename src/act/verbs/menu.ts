import { flatten, is, type Element } from '../../model/element.ts';
import { DeskhandError, ignoring } from '../../model/errors.ts';
import { quote } from '../../model/quote.ts';
import { MENU_ITEM_ROLES, type Role } from '../../model/roles.ts';
import type { Aim } from '../../perceive/eyes.ts';
import { labelOf } from '../../perceive/matching.ts';
import { closingOnFailure, itemNamed, itemsIn, noSuchItem, openAndFind, subjectIn } from '../choosing.ts';
import type { Deed } from '../path.ts';
import { clickOn, PLAIN_CLICK } from '../pointing.ts';
import { routesFor } from '../routes.ts';
import type { Scene } from '../scene.ts';
import { aimAt, aimAtWindow, type Subject } from '../subject.ts';
import { promisesDialog } from './pointer.ts';

const BUTTONS: ReadonlySet<Role> = new Set(['button']);
/** Electron's menu bar holds buttons. */
const MENU_TITLES: ReadonlySet<Role> = new Set([...MENU_ITEM_ROLES, 'button']);
/** A popover holds buttons where a menu holds items. */
const POPUP_ITEMS: ReadonlySet<Role> = new Set([...MENU_ITEM_ROLES, 'button', 'checkbox', 'radio']);

export function parseMenuPath(menu: string): string[] {
  const path = menu.split(/\s>\s/.test(menu) ? /\s>\s/ : /-?>|→/).map((name) => name.trim());
  if (path.every(Boolean)) return path;
  throw new DeskhandError('invalid', `cannot read the menu path ${quote(menu, 120)}. Write it as "File > Save As".`);
}

function refuseDisabled(item: Subject): void {
  if (is(item.element!, 'disabled')) throw new DeskhandError('not_actionable', `${item.label} is disabled.`);
}

/** Opens one level after another, as a person would. */
async function walk(scene: Scene, start: Subject, open: () => Promise<void>, path: string[]): Promise<Subject> {
  return closingOnFailure(scene, start, POPUP_ITEMS, async () => {
    let opener = start;
    for (const name of path) {
      const item = await openAndFind(
        scene,
        opener,
        opener === start ? open : () => clickOn(scene, opener),
        name,
        POPUP_ITEMS,
      );
      refuseDisabled(item);
      opener = item;
    }
    await (opener === start ? open() : clickOn(scene, opener));
    return opener;
  });
}

/** The item at the end of the path, if the app tells of it while its menus are closed. */
async function itemWhileClosed(scene: Scene, top: Subject, path: string[]): Promise<Subject | undefined> {
  const { root } = await scene.eyes.platform.tree.read(top.window, {
    reach: 'hidden',
    root: top.element!.id,
    signal: scene.signal,
  });
  let item: Element | undefined = root;
  for (const name of path) item = item && itemNamed(itemsIn(item, MENU_ITEM_ROLES), name);
  // Many apps enable their items only when the menu opens.
  const usable = item && !is(item, 'disabled') && itemsIn(item, MENU_ITEM_ROLES).length === 0;
  return usable ? subjectIn(scene.before!, top, root, item!) : undefined;
}

async function fromMenuBar(scene: Scene, query: string | undefined, [first, ...rest]: string[]): Promise<Subject> {
  const whole = await aimAtWindow(scene, query);
  const { root } = await scene.before!.tree(whole.window);
  const titles = flatten(root).flatMap((element) => (element.role === 'menubar' ? itemsIn(element, MENU_TITLES) : []));
  const buttons = itemsIn(root, BUTTONS);
  const title = itemNamed(titles, first!) ?? (rest.length > 0 ? itemNamed(buttons, first!) : undefined);
  if (!title && titles.length > 0) throw noSuchItem(first!, `the menu bar of ${whole.label}`, titles);
  if (!title) {
    const { reason } = noSuchItem(
      first!,
      whole.label,
      buttons.toSorted((a, b) => Number(/menu/i.test(labelOf(b))) - Number(/menu/i.test(labelOf(a)))),
    );
    throw new DeskhandError(
      'not_found',
      `there is no menu bar, so the path must start at the button that opens the menu. ${reason}`,
    );
  }
  const top = await subjectIn(scene.before!, whole, root, title);
  const direct =
    title.role !== 'button' &&
    rest.length > 0 &&
    routesFor('choose', top.toolkit, { role: 'menuitem' }, scene.mode)[0] === 'accessibility';
  const item = direct ? await itemWhileClosed(scene, top, rest) : undefined;
  const pressed =
    item &&
    (await scene
      .via('choose', item, { accessibility: (tree) => tree.perform(item.window, item.element!.id, 'press') })
      .catch(ignoring('unsupported')));
  return pressed ? item : walk(scene, top, () => clickOn(scene, top), rest);
}

async function fromTarget(scene: Scene, aim: Aim & { target: string }, path: string[]): Promise<Subject> {
  const subject = await aimAt(scene, aim);
  const opensOnClick =
    !subject.point &&
    (subject.element?.role === 'menuitem' ||
      (subject.element?.role === 'button' &&
        (is(subject.element, 'collapsed') ||
          // On macOS that action shows the context menu, and all web content has it.
          (scene.eyes.platform.system === 'linux' && subject.element.actions.includes('showMenu')) ||
          /menu/i.test(subject.element.name))));
  return walk(
    scene,
    subject,
    () => clickOn(scene, subject, { ...PLAIN_CLICK, button: opensOnClick ? 'left' : 'right' }),
    path,
  );
}

export async function chooseFromMenu(scene: Scene, { window, target }: Aim, menu: string): Promise<Deed> {
  const path = parseMenuPath(menu);
  const item =
    target === undefined ? await fromMenuBar(scene, window, path) : await fromTarget(scene, { window, target }, path);
  const chosen = [...path.slice(0, -1), item.match!.name.trim()].join(' > ');
  return { summary: `chose ${quote(chosen, 160)}`, subject: item, expect: { dialog: promisesDialog(item) } };
}
