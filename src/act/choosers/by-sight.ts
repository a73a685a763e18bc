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
import { ACCEPTING_WORDS, OPENING_WORDS, REPLACING_WORDS, SAVING_WORDS } from './words.ts';

const PAINTING_MS = 3000;
const LAYOUT_MS = 1500;

/** Chromium's own titles start with the name of the accepting button. An Electron app's may say anything. */
export function buttonInTitle({ window }: Subject): string | undefined {
  return /^(open|save) files?$/i.exec(window.title)?.[1];
}

const unpainted = ({ label }: Subject): NotYet =>
  new NotYet(() => new DeskhandError('timeout', `${label} is not painting: the app is busy or frozen.`));

/** The last such label that lies where buttons do. A dialog that is still being laid out may lack it at first. */
function seeButton(
  scene: Scene,
  dialog: Subject,
  words: RegExp,
  isPlaced: (label: Rect, window: Rect) => boolean,
): Promise<Subject | undefined> {
  return scene.wait(async (look, waitedMs) => {
    const window = look.window(dialog.window.handle) ?? dialog.window;
    const labels = findText(await look.seenText(window, true), new RegExp(words, 'giu'));
    const button = labels.findLast(({ bounds }) => isPlaced(bounds, window.bounds));
    if (button) return subjectOf(look, { source: 'ocr', window, name: button.text, bounds: button.bounds });
    return waitedMs < LAYOUT_MS ? unpainted(dialog) : undefined;
  }, PAINTING_MS);
}

/** It is at the right, at the top or the bottom. Elsewhere the same word is a title or a file's name. */
export function seeAcceptingButton(scene: Scene, dialog: Subject): Promise<Subject | undefined> {
  return seeButton(scene, dialog, ACCEPTING_WORDS, (label, { x, y, width, height }) => {
    return label.x > x + width / 2 && Math.min(label.y - y, y + height - label.y) < height / 10;
  });
}

export function seeReplacingButton(scene: Scene, question: Subject): Promise<Subject | undefined> {
  return seeButton(scene, question, REPLACING_WORDS, (label, { y, height }) => label.y > y + (height * 2) / 3);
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
