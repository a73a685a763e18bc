// All that a helper process can be asked for.
import { bundleAt, bundleWithId, browserPaths, defaultBrowser, pidOfApp, runningApp } from './applications.ts';
import { idleMs, msSinceClick, pointer, post, prepareRoute, releaseHeld, roundTrip } from './events.ts';
import { currentLayout, inputMethodActive } from './layout.ts';
import { hideLayer, moveLayer, showLayer, veilLayers } from './panels.ts';
import { isOnLoan, lendText, notePasteDue, readText, writeText } from './pasteboard.ts';
import { checks, demand, requestPermissions } from './permissions.ts';
import { displays, surfaceWith } from './screen.ts';
import { guard, observe } from './tap.ts';
import { cell, elementsAt, inspect, text } from './tree-inspect.ts';
import { readTree } from './tree-read.ts';
import { focus, insertText, perform, scrollIntoView, select, setNumber, setText, watchTree } from './tree-write.ts';
import { ocrLanguages, recognize } from './vision.ts';
import { activate, closeWindow, keyboardAt, makeFrontmost, raise, setBounds, setMinimized } from './window-control.ts';
import { attachedBounds, listWindows, watchWindows, windowAt } from './window-list.ts';

// prettier-ignore
export const OPERATIONS = {
  checks, demand, requestPermissions,
  displays, listWindows, windowAt, surfaceWith, attachedBounds,
  keyboardAt, raise, activate, makeFrontmost, setBounds, setMinimized, closeWindow,
  readTree, inspect, elementsAt, cell, text,
  perform, setText, insertText, setNumber, select, focus, scrollIntoView,
  prepareRoute, post, releaseHeld, roundTrip, pointer, idleMs, msSinceClick, currentLayout, inputMethodActive,
  bundleAt, bundleWithId, browserPaths, defaultBrowser, pidOfApp, runningApp,
  readText, writeText, isOnLoan, notePasteDue,
  recognize, ocrLanguages,
  showLayer, moveLayer, hideLayer, veilLayers,
};

/** These go on until stopped. Each takes a function to report with, and returns the one that stops it. */
export const STREAMS = { watchWindows, watchTree, guard, observe, lendText };
