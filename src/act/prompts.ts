// What a page's alert, confirm or prompt puts up. It is no window of its own, yet the page must wait for it.
import { flatten, is, type Element } from '../model/element.ts';
import { DIALOG_ROLES } from '../model/roles.ts';
import { sleep } from '../model/time.ts';
import type { Look } from '../perceive/look.ts';
import { BROWSERS } from './routes.ts';
import type { Subject } from './subject.ts';

/** Chromium ignores clicks for this long on a dialog of its own, and starts again at each one that comes too soon. */
const DEAF_MS = 520;

export function outsidePages(element: Element): Element[] {
  return element.children.flatMap((child) => (child.role === 'document' ? [] : [child, ...outsidePages(child)]));
}

export async function promptIn(look: Look, { window, toolkit }: Subject): Promise<Element | undefined> {
  if (!BROWSERS.includes(toolkit)) return undefined;
  const { root } = await look.tree(window);
  return outsidePages(root).findLast((element) => DIALOG_ROLES.has(element.role) && is(element, 'modal'));
}

/** The prompt that the subject's page waits for. The browser's own controls still work. */
export async function promptOver(look: Look, subject: Subject): Promise<Element | undefined> {
  const line = [subject.element ?? [], subject.ancestors].flat();
  const prompt = line.some(({ role }) => role === 'document') ? await promptIn(look, subject) : undefined;
  return prompt && !flatten(prompt).some(({ id }) => id === subject.element?.id) ? prompt : undefined;
}

export async function untilHeeded({ toolkit, ancestors }: Subject, signal: AbortSignal): Promise<void> {
  const isOwnDialog = ancestors.slice(0, -1).some(({ role }) => DIALOG_ROLES.has(role));
  if (toolkit === 'chromium' && isOwnDialog && !ancestors.some(({ role }) => role === 'document'))
    await sleep(DEAF_MS, signal);
}
