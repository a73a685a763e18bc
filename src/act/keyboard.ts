// Getting keys to the right element.
import { flatten, is, type Element, type ElementDetails } from '../model/element.ts';
import { DeskhandError, hasCode, ignoring } from '../model/errors.ts';
import { CONTROL_ROLES, TEXT_FIELD_ROLES, type Role } from '../model/roles.ts';
import { poll, sleep } from '../model/time.ts';
import type { Look } from '../perceive/look.ts';
import { place } from '../perceive/matching.ts';
import { parseKeys } from './keys.ts';
import { clickOn, PLAIN_CLICK, pointOn } from './pointing.ts';
import { outsidePages, promptIn } from './prompts.ts';
import { reveal } from './reveal.ts';
import { focusLagOf } from './routes.ts';
import type { Scene } from './scene.ts';
import { aimAtWindow, subjectOf, inspectAgain, type Subject } from './subject.ts';

const FOCUS_MS = 600;
const BLINK_MS = 50;
const MOST_BLINKS = 10;
/** A click gives these the focus and does nothing else. */
const CLICK_TO_FOCUS: ReadonlySet<Role> = new Set([
  ...TEXT_FIELD_ROLES,
  'terminal',
  'canvas',
  'cell',
  'row',
  'listitem',
  'treeitem',
]);

/** A click would press or change it, so it is no way to give it the focus. */
export function isWorkedByClick(element: ElementDetails): boolean {
  return CONTROL_ROLES.has(element.role) && !CLICK_TO_FOCUS.has(element.role) && !is(element, 'editable');
}

export async function pressKeys(scene: Scene, subject: Subject, keys: string): Promise<void> {
  const chords = parseKeys(keys, scene.eyes.platform.system);
  // Each finds its own route: on macOS a shortcut needs the real keyboard, and the keys before it do not.
  for (const [sent, chord] of chords.entries()) {
    const press = (): Promise<unknown> => scene.via('keys', subject, { input: (hands) => hands.press(chord) });
    await sending(`${sent} of ${chords.length} keys`, press, sent);
  }
}

/** Window managers hold the keyboard for an instant now and then. The refused keys have gone nowhere. */
function pastBlinks<T>(send: () => Promise<T>, blinksLeft = MOST_BLINKS): Promise<T> {
  return send().catch(async (error: unknown) => {
    if (!hasCode(error, 'focus_lost') || blinksLeft === 0) throw error;
    await sleep(BLINK_MS);
    return pastBlinks(send, blinksLeft - 1);
  });
}

/** Adds to a failure how much had gone already, and keeps it from being taken for "nothing was done". */
async function sending<T>(progress: string, send: () => Promise<T>, sent: number): Promise<T> {
  try {
    return await pastBlinks(send);
  } catch (error) {
    if (!(error instanceof DeskhandError) || (sent === 0 && error.code === 'unsupported')) throw error;
    throw new DeskhandError(
      error.code === 'unsupported' ? 'not_actionable' : error.code,
      `${error.reason} ${progress} had been sent.`,
    );
  }
}

export async function typeKeys(scene: Scene, subject: Subject, text: string): Promise<void> {
  const total = Array.from(text).length;
  await scene.via('keys', subject, {
    async input(hands) {
      for (let at = 0, sent = 0; at < text.length;) {
        const length = await sending(
          `${sent} of ${total} characters`,
          async () => {
            scene.signal.throwIfAborted();
            return hands.type(text.slice(at));
          },
          sent,
        );
        sent += Array.from(text.slice(at, (at += length))).length;
      }
      await hands.flush();
    },
  });
}

/** Many toolkits tell which element has the focus only while the window has the keyboard. */
async function lendKeyboard(scene: Scene, subject: Subject, gently: boolean): Promise<void> {
  const { route } = scene;
  await scene
    .via('keys', subject, { input: (hands) => hands.flush(), gently })
    .catch(gently ? ignoring('unsupported') : undefined);
  // Nothing has been sent yet.
  scene.route = route;
  const lagMs = subject.window.focused ? 0 : focusLagOf(subject.toolkit);
  if (lagMs > 0) await sleep(lagMs, scene.signal);
}

async function hasFocus(scene: Scene, subject: Subject): Promise<boolean> {
  if (is(await inspectAgain(scene, subject), 'focused')) return true;
  const { root } = await scene.eyes.platform.tree.read(subject.window, { reach: 'screen', root: subject.element!.id });
  return flatten(root).some((inner) => is(inner, 'focused'));
}

/** An element of a page in Chromium calls itself focused even while keys would go to the address bar. */
async function isFocusOutsidePage(scene: Scene, { window, toolkit, element, ancestors }: Subject): Promise<boolean> {
  if (toolkit !== 'chromium' || ![element!, ...ancestors].some(({ role }) => role === 'document')) return false;
  const { root } = await (await scene.look()).tree(window);
  return outsidePages(root).some((control) => CONTROL_ROLES.has(control.role) && is(control, 'focused'));
}

/**
 * Gives the subject the focus within its window, and fails if it did not take it. `gently`, it neither fails nor
 * borrows the person's keyboard. Returns whether a click did it, which has moved the caret.
 */
export async function focusOn(scene: Scene, subject: Subject, gently = false): Promise<{ clicked: boolean }> {
  const { element, window } = subject;
  if (!element || (subject.point && !isWorkedByClick(element))) {
    await clickOn(scene, subject);
    return { clicked: false };
  }
  await lendKeyboard(scene, subject, gently);
  if ((await hasFocus(scene, subject)) && !(await isFocusOutsidePage(scene, subject))) return { clicked: false };
  try {
    if (!subject.ancestors[0]?.sheet) await reveal(scene, subject);
    const route = await scene.via('focus', subject, {
      accessibility: (tree) => tree.focus(window, element.id),
      input:
        !(subject.ancestors[0]?.sheet && is(element, 'offscreen')) &&
        (CLICK_TO_FOCUS.has(element.role) || is(element, 'editable')) &&
        (async (hands, delivery) => hands.click(await pointOn(scene, subject, delivery), PLAIN_CLICK)),
      gently,
    });
    if (await poll(() => hasFocus(scene, subject), FOCUS_MS, scene.signal))
      return { clicked: route !== 'accessibility' };
    const how = route === 'accessibility' ? '' : ' at a click';
    throw new DeskhandError('not_actionable', `${subject.label} did not take the focus${how}, so no key was sent.`);
  } catch (error) {
    if (!gently || !hasCode(error, 'unsupported', 'not_actionable')) throw error;
    scene.notes.push('the field did not get the focus: give it as the target of any further keys');
    return { clicked: false };
  }
}

function focusedIn(root: Element): Element | undefined {
  const focused = flatten(root).filter((element) => element !== root && is(element, 'focused'));
  return focused.findLast((element) => is(element, 'editable')) ?? focused.at(-1);
}

/** The element that keys sent to the window would reach, or the window itself if that cannot be told. */
export async function aimAtFocus(scene: Scene, query: string | undefined): Promise<Subject> {
  const whole = await aimAtWindow(scene, query, { keyboard: true });
  const { window, toolkit } = whole;
  const within = async (look: Look): Promise<Subject | undefined> => {
    const { root } = await look.tree(window);
    const element = focusedIn((await promptIn(look, whole)) ?? root);
    return (
      element &&
      subjectOf(look, { source: 'tree', window, toolkit, ...place(root, element.id)! }).catch(ignoring('stale'))
    );
  };
  const known = window.focused || focusLagOf(toolkit) === 0 ? await within(scene.before!) : undefined;
  if (known || (await scene.before!.tree(window)).root.children.length === 0) return known ?? whole;
  await lendKeyboard(scene, whole, true);
  return scene.prepare(async (look) => (await within(look)) ?? whole);
}
