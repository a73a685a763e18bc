// The general pasteboard. The type names that guide clipboard managers are those of nspasteboard.org.
import { DeskhandError } from '../../../model/errors.ts';
import type { Borrower } from '../../platform.ts';
import { K } from '../sdk/constants.ts';
import type { Ref } from '../sdk/types.ts';
import { applicationNode, attribute, impatiently, unless } from './ax.ts';
import { bytesOf, cfArray, cfData, cfName, cfString, itemsOf, textOf, textsOf } from './cf.ts';
import { c, callback, once, variable } from './ffi.ts';
import { alloc, classNamed, objc } from './objc.ts';
import { programOf } from './permissions.ts';
import { keepTurning, stayUntil, type Stop } from './run-loop.ts';

type Item = [type: string, bytes: Uint8Array][];

const CONCEALED = 'org.nspasteboard.ConcealedType';
const TRANSIENT = 'org.nspasteboard.TransientType';
/** Holds the pid of the helper that has the person's content. */
const LENDER = 'org.deskhand.lender';
/** An app that has woken pastes within this time. */
const GRACE_MS = 500;
const LONGEST_EXTENSION_MS = 60_000;

const { NSPasteboard, NSPasteboardItem } = objc;
const board = (): Ref => NSPasteboard.generalPasteboard();

function putText(text: string): boolean {
  return NSPasteboard['setString:forType:'](board(), cfString(text), variable('NSPasteboardTypeString'));
}

function unreadable(): DeskhandError {
  const pane = 'System Settings > Privacy & Security > Paste from Other Apps';
  return new DeskhandError(
    'no_permission',
    `macOS did not hand over the clipboard. Allow it in ${pane}, or copy again.`,
  );
}

export function readText(): string | undefined {
  const types = textsOf(NSPasteboard.types(board()));
  if (types.includes(CONCEALED)) return undefined;
  const text = textOf(NSPasteboard['stringForType:'](board(), variable('NSPasteboardTypeString')));
  if (text === undefined && types.includes(textOf(variable('NSPasteboardTypeString'))!)) throw unreadable();
  return text;
}

export function writeText(text: string): void {
  NSPasteboard.clearContents(board());
  if (!putText(text)) throw new DeskhandError('not_actionable', 'another app took the clipboard meanwhile. Try again.');
}

function save(): Item[] {
  const items = itemsOf(NSPasteboard.pasteboardItems(board())).map((item) =>
    itemsOf(NSPasteboardItem.types(item)).flatMap((type): Item => {
      const data = NSPasteboardItem['dataForType:'](item, type);
      return data ? [[textOf(type)!, bytesOf(data)]] : [];
    }),
  );
  // What cannot be saved must not be overwritten.
  if (!items.flat().length && textsOf(NSPasteboard.types(board())).length) throw unreadable();
  return items;
}

function restore(items: Item[]): void {
  // Items are bound to the pasteboard that they came from, so new ones are made.
  const made = items.map((formats) => {
    const item = objc.NSObject.init(alloc('NSPasteboardItem'));
    for (const [type, bytes] of formats) NSPasteboardItem['setData:forType:'](item, cfData(bytes), cfString(type));
    return item;
  });
  NSPasteboard.clearContents(board());
  if (made.length) NSPasteboard['writeObjects:'](board(), cfArray(made));
}

let provide: (() => void) | undefined;

/** An object that the system asks for promised text when an app pastes, which is the only sign of a paste. */
const promiser = once((): Ref => {
  const selector = 'pasteboard:provideDataForType:';
  const promiserClass = c.objc_allocateClassPair(classNamed('NSObject'), 'DeskhandPromiser', 0);
  c.class_addMethod(
    promiserClass,
    c.sel_registerName(selector),
    callback(selector, () => provide?.()),
    'v@:@@',
  );
  c.objc_registerClassPair(promiserClass);
  return c.CFRetain(objc.NSObject.init(alloc('DeskhandPromiser')));
});

/** By any deskhand. A second loan would save the first one's text in place of the person's content. */
export function isOnLoan(): boolean {
  if (!textsOf(NSPasteboard.types(board())).includes(LENDER)) return false;
  const lender = Number(textOf(NSPasteboard['stringForType:'](board(), cfName(LENDER))));
  try {
    return lender > 0 && process.kill(lender, 0);
  } catch {
    return false;
  }
}

let pasteDue: boolean | undefined;

export function notePasteDue(isDue: boolean): void {
  pasteDue = isDue;
}

/** An app that has quit, or that cannot be asked, counts as awake. */
function isAwake(pid: number): boolean {
  const ask = (): unknown => unless(['stale', 'no_permission'], () => attribute(applicationNode(pid), 'AXRole'));
  return unless(['timeout'], () => (impatiently(ask), true)) ?? false;
}

/** Calls back once the borrower has had its chance to paste, or nothing of the loan is left. */
function outlast({ pid, pastesApart }: Borrower, isLent: () => boolean, hasFetched: () => boolean, end: Stop): void {
  const began = performance.now();
  let stuckAt = began;
  stayUntil(() => {
    const mayHavePasted = pastesApart && !hasFetched() ? !programOf(pid) : isAwake(pid);
    const now = performance.now();
    if (!mayHavePasted) stuckAt = now;
    const isOver = now - stuckAt > GRACE_MS || now - began > LONGEST_EXTENSION_MS || !isLent();
    if (isOver) end();
    return isOver;
  });
}

export function lendText(onFetched: (hint: null) => void, text: string, borrower: Borrower): Stop {
  const saved = save();
  let fetched = false;
  pasteDue = undefined;
  provide = () => {
    putText(text);
    fetched = true;
    onFetched(null);
  };
  NSPasteboard['prepareForNewContentsWithOptions:'](board(), K.NSPasteboardContentsCurrentHostOnly);
  NSPasteboard['addTypes:owner:'](board(), cfArray([cfName(TRANSIENT), cfName(LENDER)]), null);
  NSPasteboard['setString:forType:'](board(), cfName(''), cfName(TRANSIENT));
  NSPasteboard['setString:forType:'](board(), cfString(String(process.pid)), cfName(LENDER));
  NSPasteboard['addTypes:owner:'](board(), cfArray([variable('NSPasteboardTypeString')]), promiser());
  const ours = NSPasteboard.changeCount(board());
  const isLent = (): boolean => NSPasteboard.changeCount(board()) === ours;
  const end = (): void => {
    provide = undefined;
    if (isLent()) restore(saved);
  };
  const stopTurning = keepTurning();
  return () => {
    stopTurning();
    // The pasteboard does not say who asks, so the person's content can be kept from one app only by keeping it back.
    if (pasteDue ?? !fetched) outlast(borrower, isLent, () => fetched, end);
    else end();
  };
}
