// Getting a path into a file dialog.
import { basename, dirname } from 'node:path';
import { flatten, is } from '../../model/element.ts';
import { DeskhandError, hasCode } from '../../model/errors.ts';
import { quote } from '../../model/quote.ts';
import { NotYet } from '../../perceive/patience.ts';
import { subjectIn } from '../choosing.ts';
import { pressKeys } from '../keyboard.ts';
import type { Scene } from '../scene.ts';
import type { Subject } from '../subject.ts';
import { write } from '../writing.ts';
import { pastePath } from './by-sight.ts';
import { fieldsIn, type Chooser } from './chooser.ts';

async function fill(scene: Scene, field: Subject, text: string): Promise<void> {
  const writing = { text, clear: true, focus: 'needed' } as const;
  await write(scene, field, writing).catch((error: unknown) => {
    // Unless its window is active, Qt cuts the path of a file that exists down to the name.
    if (field.toolkit !== 'qt' || !hasCode(error, 'not_actionable')) throw error;
    return write(scene, field, { ...writing, method: 'keys' });
  });
}

/** Presses the keys that bring up a field for a path, and waits for it. */
async function summonField(scene: Scene, chooser: Chooser, keys: string): Promise<Subject> {
  const earlier = new Set(fieldsIn(chooser.panel).map(({ id }) => id));
  await pressKeys(scene, chooser, keys);
  return scene.wait(async (look) => {
    const { root } = await look.tree(chooser.window);
    const field = fieldsIn(root).find(
      (each) => !earlier.has(each.id) && (chooser.panel.id === root.id || is(each, 'focused')),
    );
    return field
      ? subjectIn(look, chooser, root, field)
      : new NotYet(() => new DeskhandError('not_actionable', `${chooser.label} shows no field for a path.`));
  });
}

/** Returns the subject that Enter is to be pressed in. */
export async function enterPath(
  scene: Scene,
  chooser: Chooser,
  path: string,
  { reads, isFolder }: { reads: boolean; isFolder: boolean },
): Promise<Subject> {
  const { root } = await scene.before!.tree(chooser.window);
  const fields = fieldsIn(chooser.panel);
  const known = chooser.toolkit === 'qt' ? fields.at(-1) : fields[0];
  const nameField = known && (await subjectIn(scene.before!, chooser, root, known));
  // While GTK 3 shows Recent, it accepts no folder.
  if (isFolder && ['gtk3', 'gecko', 'libreoffice', 'unknown'].includes(chooser.toolkit) && !nameField)
    await pressKeys(scene, chooser, 'alt+Home');
  if (chooser.panel.children.length === 0) {
    await pastePath(scene, chooser, path);
    return chooser;
  }
  if (scene.eyes.platform.system === 'linux') {
    const field = nameField ?? (await summonField(scene, chooser, 'ctrl+l'));
    // GTK would add the slash itself.
    await fill(scene, field, isFolder && chooser.toolkit !== 'qt' ? path.replace(/\/?$/, '/') : path);
    return field;
  }
  // A slash in the name field of a macOS panel becomes part of the name.
  const goTo = await summonField(scene, chooser, 'meta+shift+g');
  await fill(scene, goTo, reads ? path : dirname(path));
  await pressKeys(scene, goTo, 'Enter');
  await scene.wait(async (look) => {
    const open = flatten((await look.tree(chooser.window)).root).some(({ id }) => id === goTo.element!.id);
    return (
      !open || new NotYet(() => new DeskhandError('not_actionable', `${chooser.label} did not go to ${quote(path)}.`))
    );
  });
  if (!reads && nameField) await fill(scene, nameField, basename(path));
  return chooser;
}
