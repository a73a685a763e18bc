// Separates ink from background without knowing the colour of either. A screen is mostly wide areas of even colour;
// whatever is not part of one is ink, and each connected piece of it is a blob: a letter, part of one, or an icon.
import { cropBitmap, type Bitmap } from '../../../model/bitmap.ts';
import { centreOf, contains, type Rect } from '../../../model/geometry.ts';

/** Neighbours that differ by no more than this in each channel are one colour. */
const TOLERANCE = 16;
/** The same within a photograph or a texture, where text has to stand out more. */
const BUSY_TOLERANCE = 56;
/** A shorter stretch of a background may be where it has seeped into a letter's soft edge. */
const FIRM_RUN = 8;
/** An even stretch this long is a background or a rule, and no stroke of a letter. */
const LONG_RUN = 28;
const LARGEST_CORNER = 12;
export const TALLEST_TEXT = 120;

interface Blob extends Rect {
  /** How many of its pixels are ink. */
  area: number;
}

export interface Ink {
  blobs: Blob[];
  /** One byte a pixel: 1 for ink. */
  mask: Uint8Array;
}

/** Horizontal stretches of pixels, row by row. `end` is exclusive. */
interface Runs {
  start: number[];
  end: number[];
  /** The index of each row's first run, and one more to close the last row. */
  rows: number[];
}

interface Patch {
  left: number;
  right: number;
  top: number;
  bottom: number;
  area: number;
  runs: number;
  /** Where in the bitmap's data its colour was last seen for certain. */
  colourAt: number;
}

function differ(data: Uint8Array, a: number, b: number, tolerance: number): boolean {
  return (
    Math.abs(data[a]! - data[b]!) > tolerance ||
    Math.abs(data[a + 1]! - data[b + 1]!) > tolerance ||
    Math.abs(data[a + 2]! - data[b + 2]!) > tolerance
  );
}

function evenRuns({ data, width, height, channels }: Bitmap, tolerance: number): Runs {
  const runs: Runs = { start: [], end: [], rows: [0] };
  for (let y = 0; y < height; y++) {
    runs.start.push(0);
    let first = y * width * channels;
    for (let x = 1, at = first + channels; x < width; x++, at += channels) {
      if (!differ(data, at, first, tolerance)) continue;
      first = at;
      runs.end.push(x);
      runs.start.push(x);
    }
    runs.rows.push(runs.end.push(width));
  }
  return runs;
}

/** The patch that each run belongs to. Runs in adjacent rows are one patch if they touch and `joins` agrees. */
function connect({ start, end, rows }: Runs, diagonally: boolean, joins: (x: number, y: number) => boolean): Patch[] {
  const parents = new Int32Array(start.length).map((_, run) => run);
  const rootOf = (run: number): number => {
    while (parents[run] !== run) run = parents[run] = parents[parents[run]!]!;
    return run;
  };
  const leastOverlap = diagonally ? 0 : 1;
  for (let y = 1; y < rows.length - 1; y++) {
    for (let above = rows[y - 1]!, below = rows[y]!; above < rows[y]! && below < rows[y + 1]!;) {
      const from = Math.max(start[above]!, start[below]!);
      const to = Math.min(end[above]!, end[below]!);
      if (to - from >= leastOverlap && joins((from + to) >> 1, y)) {
        const a = rootOf(above);
        const b = rootOf(below);
        parents[Math.max(a, b)] = Math.min(a, b);
      }
      if (end[above]! < end[below]!) above++;
      else below++;
    }
  }
  const patches: Patch[] = [];
  for (let y = 0; y < rows.length - 1; y++) {
    for (let run = rows[y]!; run < rows[y + 1]!; run++) {
      const patch = patches[rootOf(run)] ?? {
        left: Infinity,
        right: 0,
        top: y,
        bottom: 0,
        area: 0,
        runs: 0,
        colourAt: -1,
      };
      patch.left = Math.min(patch.left, start[run]!);
      patch.right = Math.max(patch.right, end[run]!);
      patch.bottom = y + 1;
      patch.area += end[run]! - start[run]!;
      patch.runs++;
      patches.push(patch);
    }
  }
  return patches;
}

function isBackground({ left, right, top, bottom, area, runs }: Patch, bitmap: Bitmap): boolean {
  const width = right - left;
  const height = bottom - top;
  if (width > TALLEST_TEXT || height > TALLEST_TEXT) return true;
  if (width === bitmap.width || height === bitmap.height) return true;
  // The face of a small button, or the highlight behind a word.
  if (width >= LONG_RUN && area > 0.9 * width * height) return true;
  return width >= 18 && height >= 12 && area > 0.74 * width * height && (runs > 1.3 * height || width > 2 * height);
}

/** It has long runs, but is no rule and no frame. */
function isLargeLetter({ left, right, top, bottom, area }: Patch): boolean {
  const [width, height] = [right - left, bottom - top];
  return height >= 24 && width < 1.6 * height && area > 0.25 * width * height;
}

function isGrid({ left, right, top, bottom, area }: Patch): boolean {
  return area < 0.15 * (right - left) * (bottom - top);
}

/** The soft edge of a rounded corner, which would pass for a quotation mark. The frame goes on beside it and above or below. */
function isCorner({ x, y, width, height }: Rect, isFrame: (x: number, y: number) => boolean): boolean {
  if (width > LARGEST_CORNER || height > LARGEST_CORNER) return false;
  const along = (length: number, holds: (step: number) => boolean): boolean =>
    Array.from({ length }, (_, step) => step).some(holds);
  return (
    along(height, (step) => isFrame(x - 1, y + step) || isFrame(x + width, y + step)) &&
    along(width, (step) => isFrame(x + step, y - 1) || isFrame(x + step, y + height))
  );
}

function runAt({ end, rows }: Runs, x: number, y: number): number {
  let [low, high] = [rows[y]!, rows[y + 1]! - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (end[middle]! <= x) low = middle + 1;
    else high = middle;
  }
  return low;
}

function inkAt(bitmap: Bitmap, tolerance: number): Ink {
  const { data, width, height, channels } = bitmap;
  const even = evenRuns(bitmap, tolerance);
  const areas = connect(even, false, (x, y) => {
    const at = (y * width + x) * channels;
    return !differ(data, at, at - width * channels, tolerance);
  });

  const mask = new Uint8Array(width * height);
  const ink: Runs = { start: [], end: [], rows: [0] };
  for (let y = 0; y < height; y++) {
    for (let run = even.rows[y]!; run < even.rows[y + 1]!; run++) {
      const start = even.start[run]!;
      const end = even.end[run]!;
      const area = areas[run]!;
      const at = (y * width + ((start + end) >> 1)) * channels;
      if (end - start >= FIRM_RUN) area.colourAt = at;
      const seeped = area.colourAt >= 0 && !isGrid(area) && differ(data, at, area.colourAt, 2 * tolerance);
      if (isBackground(area, bitmap) ? !seeped : end - start >= LONG_RUN && !isLargeLetter(area)) continue;
      for (let x = start; x < end; x++) mask[y * width + x] = 1;
      if (ink.end.length > ink.rows[y]! && ink.end.at(-1) === start) ink.end.pop();
      else ink.start.push(start);
      ink.end.push(end);
    }
    ink.rows.push(ink.end.length);
  }

  const blobs = [...new Set(connect(ink, true, () => true))].map(({ left, right, top, bottom, area }) => ({
    x: left,
    y: top,
    width: right - left,
    height: bottom - top,
    area,
  }));
  const isFrame = (x: number, y: number): boolean =>
    x >= 0 && x < width && mask[y * width + x] === 0 && isGrid(areas[runAt(even, x, y)]!);
  return { blobs: blobs.filter((blob) => !isCorner(blob, isFrame)), mask };
}

/** Too large and too dense for a letter or a frame. */
function isBusy({ width, height, area }: Blob): boolean {
  return height >= 48 && (width >= 2 * height || height > TALLEST_TEXT) && area > 0.25 * width * height;
}

/** The outlines of small buttons and boxes, each with a letter clear inside it. */
function framesAmong(blobs: Blob[]): Set<Blob> {
  const hollow = blobs.filter(({ width, height, area }) => width >= 16 && height >= 16 && area < 0.4 * width * height);
  const encloses = (outer: Rect, inner: Rect): boolean =>
    Math.abs(centreOf(inner).y - centreOf(outer).y) <= 0.12 * outer.height &&
    inner.height <= 0.6 * outer.height &&
    inner.x >= outer.x + 2 &&
    inner.x + inner.width <= outer.x + outer.width - 2 &&
    inner.height >= Math.max(7, outer.height / 4);
  return new Set(hollow.filter((outer) => blobs.some((inner) => encloses(outer, inner))));
}

export function findInk(bitmap: Bitmap): Ink {
  const { blobs: all, mask } = inkAt(bitmap, TOLERANCE);
  let blobs = all.filter((blob) => !isBusy(blob));
  for (const busy of all.filter(isBusy)) {
    const within = inkAt(cropBitmap(bitmap, busy), BUSY_TOLERANCE);
    blobs = blobs
      .filter((blob) => !contains(busy, centreOf(blob)))
      .concat(within.blobs.map((blob) => ({ ...blob, x: blob.x + busy.x, y: blob.y + busy.y })));
    for (let row = 0; row < busy.height; row++) {
      mask.set(within.mask.subarray(row * busy.width, (row + 1) * busy.width), (busy.y + row) * bitmap.width + busy.x);
    }
  }
  // No letter is as thin as a rule or a caret.
  blobs = blobs.filter(({ width, height }) => height <= TALLEST_TEXT && height < 16 * width);
  const frames = framesAmong(blobs);
  return { blobs: blobs.filter((blob) => !frames.has(blob)), mask };
}
