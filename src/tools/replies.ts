import type { ActionResult } from '../act/actor.ts';
import { formatPoint, formatRect } from '../model/geometry.ts';
import { fitLines, quote } from '../model/quote.ts';
import { describeChange, nameWindow, type Change } from '../model/results.ts';
import { DEFAULTS } from '../model/vocabulary.ts';
import type { Screenshot } from '../perceive/screenshot.ts';
import type { Reply } from './tool.ts';

const ROUTE_WORDS = { accessibility: 'accessibility', aimed: 'aimed input', real: 'real input' };
const MOST_WINDOWS_NAMED = 15;

export function diffLines(changes: Change[], trace: string | undefined): string[] {
  const rest = trace ? ` in ${trace}` : '. No trace could be written to hold them: take a snapshot';
  return fitLines(changes.map(describeChange), DEFAULTS.diffBytes, (missing) => `… ${missing} more changes${rest}`);
}

export function headline({ summary, route, background, outcome }: ActionResult): string {
  const how = route ? ` (${ROUTE_WORDS[route]}, ${background ? 'background' : 'foreground'})` : '';
  return `${summary}${how}${outcome === 'unconfirmed' ? '; no change observed' : ''}`;
}

export function actionReply(result: ActionResult, extraLines: string[] = []): Reply {
  const notes = result.notes.map((note) => `note: ${note}`);
  return {
    text: [headline(result), ...extraLines, ...diffLines(result.changes, result.trace), ...notes].join('\n'),
    data: result,
  };
}

export function screenshotReply({ image, ...facts }: Screenshot): Reply {
  const { width, height, bounds, pointsPerPixel, windows, path } = facts;
  const scale = pointsPerPixel === 1 ? '' : ` * ${Number(pointsPerPixel.toFixed(4))}`;
  const named = windows.slice(0, MOST_WINDOWS_NAMED).map(nameWindow);
  const lines = [
    path ? `saved ${quote(path)}` : image ? undefined : 'unchanged since the last screenshot, so no image is sent',
    `${width}x${height} pixels of ${formatRect(bounds)}; point = ${formatPoint(bounds)} + pixel${scale}`,
    `shows ${named.join(', ') || 'no window'}${windows.length > named.length ? ', and more' : ''}`,
  ];
  return {
    text: lines.filter(Boolean).join('\n'),
    data: { ...facts, unchanged: !image },
    image: path ? undefined : image,
  };
}
