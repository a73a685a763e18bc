// Node runs no CFRunLoop, yet notifications, taps, promised data and the system's own caches all depend on one.
import { K } from '../sdk/constants.ts';
import type { Ref } from '../sdk/types.ts';
import { c, scoped, variable } from './ffi.ts';
import { objc } from './objc.ts';
import { demandSession } from './permissions.ts';

export type Stop = () => void;

const DRAIN_LIMIT = 200;
const BUSY_TICK_MS = 8;
const QUIET_TICK_MS = 250;
const BUSY_FOR_MS = 5000;

const tickers = new Set<() => void>();
let application: Ref | undefined;
let timer: NodeJS.Timeout | undefined;
let busyUntil = 0;

/** Connects to the window server as an app that has no Dock icon and never comes to the front. */
export function becomeApplication(policy: number = K.NSApplicationActivationPolicyProhibited): void {
  if (application) return;
  demandSession();
  application = objc.NSApplication.sharedApplication();
  objc.NSApplication['setActivationPolicy:'](application, policy);
}

/** Handles one source, waiting that long for it. Tells whether there was one. */
export function runOnce(seconds: number): boolean {
  return c.CFRunLoopRunInMode(variable('kCFRunLoopDefaultMode'), seconds, true) === K.kCFRunLoopRunHandledSource;
}

/** Handles whatever is waiting. */
export function drain(): void {
  for (let count = 0; count < DRAIN_LIMIT && runOnce(0); count++);
  for (let count = 0; application && count < DRAIN_LIMIT; count++) {
    const next = objc.NSApplication['nextEventMatchingMask:untilDate:inMode:dequeue:'];
    const event = next(
      application,
      K.NSEventMaskAny,
      objc.NSDate.distantPast(),
      variable('kCFRunLoopDefaultMode'),
      true,
    );
    if (!event) return;
    objc.NSApplication['sendEvent:'](application, event);
  }
}

function schedule(): void {
  clearTimeout(timer);
  if (tickers.size) timer = setTimeout(tick, performance.now() < busyUntil ? BUSY_TICK_MS : QUIET_TICK_MS);
}

function tick(): void {
  scoped(() => {
    drain();
    for (const ticker of tickers) ticker();
  });
  schedule();
}

/** Ticks come fast for a while after a request, when a change is likely to follow. */
export function noteActivity(): void {
  const wasQuiet = performance.now() >= busyUntil;
  busyUntil = performance.now() + BUSY_FOR_MS;
  if (wasQuiet) schedule();
}

/** Keeps the run loop turning, and calls back after each turn. With no such caller, the process sleeps. */
export function keepTurning(ticker: () => void = () => {}): Stop {
  tickers.add(ticker);
  schedule();
  return () => tickers.delete(ticker);
}

/** Work that this process finishes even after deskhand has gone. */
export const unfinished = new Set<Promise<void>>();

/** Keeps the run loop turning, and this process running, until the test passes. */
export function stayUntil(isDone: () => boolean): void {
  const work = new Promise<void>((resolve) => {
    const stop = keepTurning(() => isDone() && (stop(), unfinished.delete(work), resolve()));
  });
  unfinished.add(work);
}

export function addSource(source: Ref): Stop {
  c.CFRetain(source);
  c.CFRunLoopAddSource(c.CFRunLoopGetCurrent(), source, variable('kCFRunLoopDefaultMode'));
  return () => {
    c.CFRunLoopRemoveSource(c.CFRunLoopGetCurrent(), source, variable('kCFRunLoopDefaultMode'));
    c.CFRelease(source);
  };
}

/** What must be undone before this process exits. */
export const cleanups = new Set<() => void>();
