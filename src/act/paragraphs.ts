// Several paragraphs for Writer. Inserted, they would be lines of one; keyed, they would be corrected.
import { flatten, is } from '../model/element.ts';
import { ignoring } from '../model/errors.ts';
import { poll } from '../model/time.ts';
import type { Scene } from './scene.ts';
import type { Subject } from './subject.ts';

const ARRIVAL_MS = 3000;

export function isParagraph({ toolkit, element }: Subject): boolean {
  return toolkit === 'libreoffice' && element?.role === 'paragraph';
}

export function takesParagraphs(subject: Subject, text: string): boolean {
  return isParagraph(subject) && text.includes('\n');
}

/** Call it before the paste. What it returns waits until the caret is in a new paragraph that begins with the last line. */
export async function expectParagraphs(
  scene: Scene,
  { window }: Subject,
  text: string,
): Promise<() => Promise<true | undefined>> {
  const { tree } = scene.eyes.platform;
  const lastLine = text.slice(text.lastIndexOf('\n') + 1);
  const look = async (): Promise<{ ids: string; atCaret?: string }> => {
    const { root } = await tree.read(window, { reach: 'screen', signal: scene.signal });
    const paragraphs = flatten(root).filter(({ role }) => role === 'paragraph');
    const focused = paragraphs.findLast((paragraph) => is(paragraph, 'focused'));
    const atCaret = focused && (await tree.text(window, focused.id).catch(ignoring('stale')));
    return { ids: paragraphs.map(({ id }) => id).join(), atCaret };
  };
  const before = await look();
  const arrived = async (): Promise<boolean> => {
    const { ids, atCaret } = await look();
    return ids !== before.ids && atCaret?.startsWith(lastLine) === true;
  };
  return () => poll(arrived, ARRIVAL_MS + text.length / 50, scene.signal);
}
