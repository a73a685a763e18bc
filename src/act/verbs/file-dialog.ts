import { readdirSync, statSync, type Stats } from 'node:fs';
import { basename, dirname, extname, join, normalize } from 'node:path';
import { resolvePath } from '../../model/environment.ts';
import { DeskhandError } from '../../model/errors.ts';
import { quote } from '../../model/quote.ts';
import { poll } from '../../model/time.ts';
import { confirmPath } from '../choosers/accepting.ts';
import { aimAtChooser, onlyReads } from '../choosers/chooser.ts';
import { enterPath } from '../choosers/entering.ts';
import type { Deed } from '../path.ts';
import type { Scene } from '../scene.ts';

const WRITING_MS = 1500;

export interface FileDialogOptions {
  /** False fills in the path and leaves the dialog open. */
  confirm?: boolean;
  overwrite?: boolean;
}

const statOf = (path: string): Stats | undefined => statSync(path, { throwIfNoEntry: false });

/** What a save to the path may write, with when each was last written. Apps add an extension, some only after their dialog has had its chance to ask. */
function filesOf(path: string): [name: string, writtenAt: number][] {
  const [folder, name] = [dirname(path), basename(path)];
  const extended = extname(path) ? [] : readdirSync(folder).filter((file) => file.startsWith(`${name}.`));
  return [name, ...extended].flatMap((file): [string, number][] => {
    const stats = statOf(join(folder, file));
    return stats ? [[file, stats.mtimeMs]] : [];
  });
}

function checkPath(path: string, reads: boolean, overwrite: boolean | undefined): void {
  const existing = statOf(path);
  if (reads && !existing) throw new DeskhandError('not_found', `there is no ${quote(path)} to open.`);
  if (reads) return;
  if (existing?.isDirectory())
    throw new DeskhandError(
      'invalid',
      `${quote(path)} is a folder, and this dialog saves a file. Add the file's name.`,
    );
  if (!statOf(dirname(path))?.isDirectory())
    throw new DeskhandError('not_found', `there is no folder ${quote(dirname(path))} to save in.`);
  const [endangered] = filesOf(path)[0] ?? [];
  if (endangered && !overwrite) {
    throw new DeskhandError(
      'not_actionable',
      `${quote(endangered)} exists in ${quote(dirname(path))}. Choose another name, or pass overwrite to replace it.`,
    );
  }
}

export async function fileDialog(
  scene: Scene,
  query: string | undefined,
  given: string,
  options: FileDialogOptions,
): Promise<Deed> {
  if (!given.trim() || /[\0\n]/.test(given))
    throw new DeskhandError('invalid', 'the path is empty, or holds a line break.');
  const path = normalize(resolvePath(given, scene.eyes.cwd, scene.eyes.env));
  const chooser = await aimAtChooser(scene, query);
  const reads = await onlyReads(scene, chooser);
  checkPath(path, reads, options.overwrite);
  const earlier = new Map(reads ? [] : filesOf(path));
  const field = await enterPath(scene, chooser, path, { reads, isFolder: statOf(path)?.isDirectory() === true });
  if (options.confirm === false)
    return { summary: `entered ${quote(path)} in ${chooser.label}`, subject: chooser, outcome: 'confirmed' };

  await confirmPath(scene, chooser, field, options.overwrite);
  const summary = `gave ${quote(path)} to ${chooser.label}`;
  if (reads) return { summary, subject: chooser, outcome: 'confirmed' };
  const arrival = await poll(
    async () => {
      if (filesOf(path).some(([file, writtenAt]) => earlier.get(file) !== writtenAt)) return 'written';
      const windows = await scene.eyes.platform.windows.list();
      return windows.some(({ pid, handle }) => pid === chooser.window.pid && !scene.before!.window(handle)) && 'asking';
    },
    WRITING_MS,
    scene.signal,
  );
  if (arrival === 'written')
    return { summary: `${summary}; the file is written`, subject: chooser, outcome: 'confirmed' };
  scene.notes.push('the app has not written that file yet');
  return { summary, subject: chooser, outcome: arrival ? 'confirmed' : 'unconfirmed' };
}
