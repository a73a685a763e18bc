// Setting a slider that a page draws by itself. It takes no number, only arrow keys.
import type { ElementDetails } from '../model/element.ts';
import { poll } from '../model/time.ts';
import { focusOn, pressKeys } from './keyboard.ts';
import type { Scene } from './scene.ts';
import { inspectAgain, type Subject } from './subject.ts';

const MOVING_MS = 500;
const MOST_STEPS = 500;

export function numberIn({ value }: ElementDetails): number {
  return parseFloat(value?.replace(',', '.') ?? '');
}

/** Does nothing to one that has moved already. The caller reads back where it ends. */
export async function stepTo(scene: Scene, subject: Subject, goal: number): Promise<void> {
  const start = numberIn(subject.element!);
  const moved = (): Promise<ElementDetails | undefined> =>
    poll(() => inspectAgain(scene, subject).then((now) => numberIn(now) !== start && now), MOVING_MS, scene.signal);
  if (Number.isNaN(start) || (await moved())) return;
  const key = goal > start ? 'Up' : 'Down';
  await focusOn(scene, subject);
  await pressKeys(scene, subject, key);
  const first = await moved();
  if (!first) return;
  const steps = Math.round((goal - start) / (numberIn(first) - start));
  if (steps < 1 || steps > MOST_STEPS) return pressKeys(scene, subject, key === 'Up' ? 'Down' : 'Up');
  for (let step = 1; step < steps; step++) await pressKeys(scene, subject, key);
}
