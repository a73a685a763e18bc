// Recognising an open, save or folder dialog.
import { flatten, is, type Element } from '../../model/element.ts';
import { DeskhandError } from '../../model/errors.ts';
import { DIALOG_ROLES, type Role } from '../../model/roles.ts';
import { labelOf } from '../../perceive/matching.ts';
import { plainName } from '../../perceive/names.ts';
import { NotYet } from '../../perceive/patience.ts';
import type { Scene } from '../scene.ts';
import type { Subject } from '../subject.ts';
import { seemsToRead } from './by-sight.ts';
import { OPENING_WORDS, SAVING_WORDS } from './words.ts';

const FILE_LISTS: ReadonlySet<Role> = new Set(['table', 'tree', 'list', 'listbox']);

/** A file dialog: a window of its own, or a sheet in one. */
export interface Chooser extends Subject {
  panel: Element;
}

export const buttonsIn = (root: Element): Element[] => flatten(root).filter(({ role }) => role === 'button');

export function fieldsIn(parent: Element): Element[] {
  return parent.children.flatMap((child) => {
    if (FILE_LISTS.has(child.role) || child.role === 'searchbox' || /^search$/i.test(child.name)) return [];
    const inner = fieldsIn(child);
    return inner.length === 0 && is(child, 'editable') && child.role !== 'spinbutton' ? [child] : inner;
  });
}

export function aimAtChooser(scene: Scene, query: string | undefined): Promise<Chooser> {
  return scene.prepare(async (look) => {
    const [window] = look.choose(query).family;
    await scene.attend(window);
    const { root, toolkit } = await look.tree(window);
    const panel = window.kind === 'dialog' ? root : flatten(root).find(({ role }) => DIALOG_ROLES.has(role));
    // A save panel on macOS may be collapsed to a name and a list of places.
    const showsPlaces = ({ role }: Element): boolean =>
      FILE_LISTS.has(role) || (toolkit === 'appkit' && role === 'combobox');
    if (panel && (panel.children.length === 0 ? window.choosesFiles : flatten(panel).some(showsPlaces)))
      return { window, toolkit, panel, ancestors: [], label: look.name(window) };
    const reason =
      panel?.children.length === 0
        ? `${look.name(window)} has no tree, and does not say that it is a file dialog. If it is one, use type_text.`
        : `no file dialog is open at ${look.name(window)}. Open it first, as with invoke menu "File > Save As".`;
    return new NotYet(() => new DeskhandError('not_found', reason));
  });
}

export async function onlyReads(scene: Scene, chooser: Chooser): Promise<boolean> {
  const { panel, toolkit, window } = chooser;
  if (panel.children.length === 0) return seemsToRead(scene, chooser);
  const title = plainName(window.title);
  const hasNameField = toolkit === 'qt' || fieldsIn(panel).length > 0;
  return (
    !hasNameField ||
    (!SAVING_WORDS.test(title) &&
      buttonsIn(panel)
        .slice(-3)
        .some((button) => OPENING_WORDS.test(plainName(labelOf(button)))))
  );
}
