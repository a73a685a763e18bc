// Confirming a file dialog, and dealing with what it asks.
import { flatten, is } from '../../model/element.ts';
import { DeskhandError, ignoring } from '../../model/errors.ts';
import { quote } from '../../model/quote.ts';
import { DIALOG_ROLES, STATIC_TEXT_ROLES } from '../../model/roles.ts';
import { poll } from '../../model/time.ts';
import type { Look } from '../../perceive/look.ts';
import { labelOf } from '../../perceive/matching.ts';
import { plainName } from '../../perceive/names.ts';
import { NotYet } from '../../perceive/patience.ts';
import { dialogsOf, sameWindow } from '../../perceive/viewpoint.ts';
import { subjectIn } from '../choosing.ts';
import { focusOn, pressKeys } from '../keyboard.ts';
import { clickOn } from '../pointing.ts';
import type { Scene } from '../scene.ts';
import type { Subject } from '../subject.ts';
import { buttonInTitle, seeAcceptingButton, seeReplacingButton } from './by-sight.ts';
import { buttonsIn, type Chooser } from './chooser.ts';
import { ACCEPTING_WORDS, REPLACING_WORDS } from './words.ts';

const ANSWER_MS = 5000;
const ENABLING_MS = 500;

/** What came of confirming: the dialog has gone, or has put a question. */
function answerOf(
  scene: Scene,
  chooser: Chooser,
  settledQuestion?: Subject,
): Promise<'accepted' | (Chooser & { look: Look })> {
  return scene.wait(async (look) => {
    const window = look.windows.find((other) => sameWindow(other, chooser.window));
    const root = window && (await look.tree(window).catch(ignoring('stale')))?.root;
    const panel = root && flatten(root).find(({ id }) => id === chooser.panel.id);
    if (!window || (root && !panel)) return 'accepted';
    const asker = dialogsOf(window, look.windows).find((dialog) => dialog.handle !== settledQuestion?.window.handle);
    const question = asker
      ? (await look.tree(asker)).root
      : panel &&
        chooser.toolkit === 'appkit' &&
        flatten(panel)
          .slice(1)
          .find(({ role }) => DIALOG_ROLES.has(role));
    if (question && (buttonsIn(question).length > 0 || (asker && chooser.panel.children.length === 0)))
      return { ...chooser, window: asker ?? window, panel: question, look };
    return new NotYet(
      () =>
        new DeskhandError(
          'not_actionable',
          `${chooser.label} has not taken the path and is still open. Take a snapshot.`,
        ),
    );
  }, ANSWER_MS);
}

/** The way to accept the dialog: the first time, and again. */
async function accepting(scene: Scene, chooser: Chooser, field: Subject): Promise<(again: boolean) => Promise<void>> {
  if (chooser.panel.children.length === 0) {
    // Enter cancels Chromium's dialogs.
    const mnemonic = buttonInTitle(chooser)?.charAt(0);
    // The title is in the browser's language and the buttons are in the desktop's, so the mnemonic may be none.
    let mnemonicTries = mnemonic ? 4 : 0;
    let button: Subject | undefined;
    return async () => {
      if (mnemonicTries-- > 0) return pressKeys(scene, chooser, `alt+${mnemonic}`);
      button ??= await seeAcceptingButton(scene, chooser);
      if (button) await clickOn(scene, button);
    };
  }
  // GTK enables its accepting button a moment after the path has changed.
  const button = await scene.wait(async (look, waitedMs) => {
    const { root } = await look.tree(chooser.window);
    const found = buttonsIn(root).findLast((each) => ACCEPTING_WORDS.test(plainName(labelOf(each))));
    if (!found || !is(found, 'disabled') || waitedMs > ENABLING_MS)
      return found && subjectIn(look, chooser, root, found);
    return new NotYet(() => new DeskhandError('not_actionable', `${chooser.label} does not accept that path.`));
  }, ANSWER_MS);
  if (field.element) await focusOn(scene, field);
  // After a path has been written, GTK often takes Enter for its list of completions.
  const byButton = chooser.toolkit !== 'qt' && chooser.toolkit !== 'appkit';
  return (again) => ((again || byButton) && button ? clickOn(scene, button) : pressKeys(scene, field, 'Enter'));
}

/** GTK ignores being accepted while it checks the path, and nothing tells when it has finished. */
async function accept(scene: Scene, chooser: Chooser, field: Subject): Promise<void> {
  const press = await accepting(scene, chooser, field);
  if (chooser.toolkit === 'appkit') return press(false);
  const answered = async (): Promise<boolean> => {
    const windows = await scene.eyes.platform.windows.list();
    const now = windows.find((other) => sameWindow(other, chooser.window));
    return !now || dialogsOf(now, windows).length > 0;
  };
  const firstPause = chooser.panel.children.length > 0 ? 400 : 60;
  for (let pause = firstPause; pause < ANSWER_MS / 2; pause *= 1.5) {
    await press(pause > firstPause).catch(ignoring('stale', 'not_actionable', 'not_found'));
    await scene.flush().catch(ignoring('stale'));
    if (await poll(answered, pause, scene.signal)) return;
  }
}

async function replacingButton(scene: Scene, question: Chooser & { look: Look }): Promise<Subject | undefined> {
  if (question.panel.children.length === 0) return seeReplacingButton(scene, question);
  const button = buttonsIn(question.panel).find((each) => REPLACING_WORDS.test(plainName(labelOf(each))));
  return button && subjectIn(question.look, question, question.panel, button);
}

export async function confirmPath(
  scene: Scene,
  chooser: Chooser,
  field: Subject,
  overwrite: boolean | undefined,
): Promise<void> {
  await accept(scene, chooser, field);
  let answer = await answerOf(scene, chooser);
  if (answer === 'accepted') return;
  const replace = overwrite && (await replacingButton(scene, answer));
  if (replace) {
    await clickOn(scene, replace);
    answer = await answerOf(scene, chooser, answer);
    if (answer === 'accepted') return;
  }
  const words = flatten(answer.panel).flatMap(({ role, name }) => (STATIC_TEXT_ROLES.has(role) && name) || []);
  throw new DeskhandError(
    'not_actionable',
    `${chooser.label} asks ${words.length === 0 ? 'something' : quote(words.join(' '), 300)}. Take a snapshot and answer it.`,
  );
}
