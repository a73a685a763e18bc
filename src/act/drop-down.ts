// Choosing an option of a combobox.
import { flatten, is, type Element } from '../model/element.ts';
import { DeskhandError, ignoring } from '../model/errors.ts';
import { centreOf, contains, type Rect } from '../model/geometry.ts';
import { quote } from '../model/quote.ts';
import type { Role } from '../model/roles.ts';
import { Look } from '../perceive/look.ts';
import { plainName } from '../perceive/names.ts';
import { NotYet } from '../perceive/patience.ts';
import { findText } from '../perceive/vision/find-text.ts';
import { changedRegions } from '../perceive/vision/pixels.ts';
import type { SeenText } from '../perceive/vision/text-layout.ts';
import { closingOnFailure, noSuchItem, openAndFind } from './choosing.ts';
import { pressKeys } from './keyboard.ts';
import { clickOn } from './pointing.ts';
import { routesFor } from './routes.ts';
import type { Scene } from './scene.ts';
import { inspectAgain, subjectOf, type Subject } from './subject.ts';

const PAINTING_MS = 3000;

export const OPTION_ROLES: ReadonlySet<Role> = new Set([
  'option',
  'menuitem',
  'menuitemradio',
  'listitem',
  'row',
  'treeitem',
  'tab',
  'radio',
]);

async function chooseWhileClosed(scene: Scene, combobox: Subject, option: Element): Promise<boolean> {
  const { window, toolkit } = combobox;
  if (routesFor('choose', toolkit, { role: 'combobox' }, scene.mode)[0] !== 'accessibility') return false;
  const chosen = scene.via('choose', combobox, {
    accessibility: (tree) =>
      tree
        .perform(window, option.id, 'press')
        .catch((error: unknown) => ignoring('unsupported')(error) ?? tree.select(window, option.id, true)),
  });
  return (await chosen.catch(ignoring('unsupported'))) !== undefined;
}

/** `option` is absent if the app fills the list only once it is open. Tells whether it was chosen without opening the list. */
export async function chooseOption(
  scene: Scene,
  combobox: Subject,
  name: string,
  option: Element | undefined,
): Promise<boolean> {
  if (option && is(option, 'disabled'))
    throw new DeskhandError('not_actionable', `the option ${quote(name, 80)} is disabled.`);
  if (option && (await chooseWhileClosed(scene, combobox, option))) return true;
  await closingOnFailure(scene, combobox, OPTION_ROLES, async () => {
    await clickOn(scene, await openAndFind(scene, combobox, () => clickOn(scene, combobox), name, OPTION_ROLES));
  });
  return false;
}

/** Older Chromium, as in many Electron apps, opens a closed list as its option is chosen. */
export async function closeAgain(scene: Scene, combobox: Subject): Promise<void> {
  if (combobox.toolkit !== 'chromium') return;
  const now = await inspectAgain(scene, combobox).catch(ignoring('stale'));
  if (now && is(now, 'expanded')) await clickOn(scene, { ...combobox, point: undefined });
}

function within(lines: SeenText[], areas: Rect[]): SeenText[] {
  return lines.filter(({ bounds }) => areas.some((area) => contains(area, centreOf(bounds))));
}

/**
 * For a combobox that tells neither its options nor its value, as in early GTK 4: both are read from its pixels.
 * Returns whether it was seen to show the option afterwards.
 */
export async function chooseOptionBySight(scene: Scene, combobox: Subject, name: string): Promise<boolean> {
  const { window } = combobox;
  const box = combobox.element!.bounds ?? window.bounds;
  const named = (lines: SeenText[]): Rect[] =>
    findText(lines, name).flatMap(({ exact, bounds }) => (exact ? bounds : []));
  const closed = await (await Look.take(scene.eyes, scene.signal)).picture(window);
  await scene.stirrings.watchPixels(window);
  await clickOn(scene, combobox);
  const option = await scene
    .wait(async (look) => {
      const painted = within(await look.seenText(window, true), changedRegions(closed, await look.picture(window)));
      // The list's shadow repaints its neighbours, whose words the tree knows.
      const known = new Set(flatten((await look.tree(window)).root).map((element) => plainName(element.name)));
      const inColumn = ({ x }: Rect): boolean => x >= box.x && x < box.x + box.width;
      const options = painted.filter(
        ({ text, bounds }) =>
          inColumn(bounds) &&
          !contains(box, centreOf(bounds)) &&
          (!known.has(plainName(text)) || plainName(text) === plainName(name)),
      );
      const [bounds, ...others] = named(options);
      if (bounds && others.length === 0) return subjectOf(look, { source: 'ocr', window, name, bounds });
      return new NotYet(() =>
        noSuchItem(
          name,
          combobox.label,
          options.map(({ text }) => ({ name: text, role: 'option', id: '', states: [], children: [] })),
        ),
      );
    }, PAINTING_MS)
    .catch(async (error: unknown) => {
      await pressKeys(scene, combobox, 'Escape');
      throw error;
    });
  await clickOn(scene, option);
  const shown = scene.wait(async (look) => {
    const lines = within(await look.seenText(window, true), [box]);
    return findText(lines, name).length > 0 || new NotYet(() => new DeskhandError('timeout', 'it does not show'));
  }, PAINTING_MS);
  return (await shown.catch(ignoring('timeout'))) ?? false;
}
