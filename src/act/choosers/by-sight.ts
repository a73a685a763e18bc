// Chromium and Electron give the system's file dialog no tree, so it is worked by keys and read from its pixels.
import { DeskhandError } from '../../model/errors.ts';
import type { Rect } from '../../model/geometry.ts';
import { Look } from '../../perceive/look.ts';
import { plainName } from '../../perceive/names.ts';
import { NotYet } from '../../perceive/patience.ts';
import { findText } from '../../perceive/vision/find-text.ts';
import { changedRegions } from '../../perceive/vision/pixels.ts';
import { pressKeys, typeKeys } from '../keyboard.ts';
import type { Scene } from '../scene.ts';
import { subjectOf, type Subject } from '../subject.ts';
import { paste } from '../writing.ts';
import { ACCEPTING_WORDS, OPENING_WORDS, SAVING_WORDS } from './words.ts';

const PAINTING_MS = 3000;
/** The buttons are in this share of the height, at the top or the bottom. */
const BUTTON_ROW = 0.1;

/** Chromium's own titles start with the name of the accepting button. An Electron app's may say anything. */
export function buttonInTitle({ window }: Subject): string | undefined {
  return /^(open|save) files?$/i.exec(window.title)?.[1];
}

const unpainted = ({ label }: Subject): NotYet =>
  new NotYet(() => new DeskhandError('timeout', `${label} is not painting: the app is busy or frozen.`));

/** Undefined if its label is none that is known. */
export function seeAcceptingButton(scene: Scene, dialog: Subject): Promise<Subject | undefined> {
  const { window } = dialog;
  const { x, y, width, height } = window.bounds;
  // Elsewhere the same word is a title or a file's name.
  const inCorner = (area: Rect): boolean =>
    area.x > x + width / 2 && Math.min(area.y - y, y + height - area.y) < height * BUTTON_ROW;
  return scene.wait(async (look) => {
    const lines = await look.seenText(window, true);
    if (lines.length === 0) return unpainted(dialog);
    const button = findText(lines, new RegExp(ACCEPTING_WORDS, 'gi')).findLast(({ bounds }) => inCorner(bounds));
    return button && subjectOf(look, { source: 'ocr', window, name: button.text, bounds: button.bounds });
  }, PAINTING_MS);
}

export async function seemsToRead(scene: Scene, dialog: Subject): Promise<boolean> {
  const verb = plainName(
    buttonInTitle(dialog) ?? (await seeAcceptingButton(scene, dialog))?.match?.name ?? dialog.window.title,
  );
  return OPENING_WORDS.test(verb) && !SAVING_WORDS.test(verb);
}

export async function pastePath(scene: Scene, dialog: Subject, path: string): Promise<void> {
  const { window } = dialog;
  const before = await (await Look.take(scene.eyes, scene.signal)).picture(window);
  // It brings up the field for a path. Ctrl+L would hide one that shows already.
  await typeKeys(scene, dialog, '/');
  // GTK drops the keys for a new field until it has painted it.
  await scene.wait(
    async (look) => changedRegions(before, await look.picture(window)).length > 0 || unpainted(dialog),
    PAINTING_MS,
  );
  await pressKeys(scene, dialog, 'ctrl+a');
  await paste(scene, dialog, path);
}
