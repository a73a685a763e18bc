import { distance } from 'fastest-levenshtein';

const ACCELERATOR =
  /(?:\t.*|\s+[([]?(?:(?:ctrl|control|strg|alt|shift|cmd|super|meta)\s?\+\s?)+\S+(?: arrow| up| down)?|\s+\(f\d{1,2}\)|\s+[⌃⌥⇧⌘]+\S+)$/;
const BRACKETED_MNEMONIC = /\([_&][a-z0-9]\)/;
const MNEMONIC = /[_&](?=\p{L})/u;
const CLOSING_MARKS = /\s?(?:\.\.\.|…|[:：])$/;
const DIRECTION_MARKS = /[\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;

/** Chromium adds a tab's changing use of memory to its name: "Inbox - Memory usage - 26.2 MB". */
export function steadyName(name: string): string {
  return name.replace(/ [-–] [^-–]{5,40} [-–] [\d.,]+\s?[KMG][Bo]$/, '');
}

/** A name without what people leave out when they say it: case, spacing, mnemonic, accelerator, closing ellipsis. */
export function plainName(name: string): string {
  const spaced = steadyName(name)
    .normalize('NFC')
    .toLowerCase()
    .replace(DIRECTION_MARKS, '')
    .replace(/[‘’]/g, "'")
    .replace(/[^\S\t]+/g, ' ')
    .trim();
  const plain = spaced.replace(ACCELERATOR, '').replace(CLOSING_MARKS, '').replace(BRACKETED_MNEMONIC, '');
  return plain.replace(MNEMONIC, '').trim() || spaced;
}

/** How well a text fits what was asked for. Only the best fit that a window offers counts. */
export const Fit = { exact: 0, plain: 1, partial: 2, none: 3 } as const;
export type Fit = (typeof Fit)[keyof typeof Fit];

const WORD_CHARACTER = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}]/u;

function hasPhrase(text: string, phrase: string): boolean {
  for (let at = text.indexOf(phrase); at >= 0; at = text.indexOf(phrase, at + 1)) {
    if (!WORD_CHARACTER.test(text.charAt(at - 1)) && !WORD_CHARACTER.test(text.charAt(at + phrase.length))) return true;
  }
  return false;
}

export function fitting(wanted: string): (text: string) => Fit {
  const plainWanted = plainName(wanted);
  return (text) => {
    if (text === wanted) return Fit.exact;
    if (!text || !plainWanted) return Fit.none;
    const plain = plainName(text);
    if (plain === plainWanted) return Fit.plain;
    return hasPhrase(plain, plainWanted) ? Fit.partial : Fit.none;
  };
}

/** The items whose names are most like the wanted one, likeliest first. */
export function nearest<T>(wanted: string, items: readonly T[], nameOf: (item: T) => string, count: number): T[] {
  const plainWanted = plainName(wanted).slice(0, 100);
  const remoteness = (item: T): number => {
    const plain = plainName(nameOf(item).slice(0, 100));
    const share = distance(plain, plainWanted) / Math.max(plain.length, plainWanted.length, 1);
    return plain.includes(plainWanted) ? share - 1 : share;
  };
  return items
    .map((item) => ({ item, remoteness: remoteness(item) }))
    .sort((a, b) => a.remoteness - b.remoteness)
    .slice(0, count)
    .map(({ item }) => item);
}
