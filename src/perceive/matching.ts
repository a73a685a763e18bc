// Which elements of a tree a step of a target means.
import { flatten, is, type Element, type ElementId } from '../model/element.ts';
import { CONTROL_ROLES, MENU_ITEM_ROLES, SELECTABLE_ROLES, STATIC_TEXT_ROLES, type Role } from '../model/roles.ts';
import type { Sieve } from '../platform/tree.ts';
import { Fit, fitting } from './names.ts';
import { pickNth, type Name, type Step } from './target.ts';

/** An element with its ancestors, the nearest first. */
export interface Placed {
  element: Element;
  ancestors: Element[];
}

const STATIC_TEXT = [...STATIC_TEXT_ROLES];
/** Toolkits disagree on these distinctions, and people do not make them. */
const KINDRED: Partial<Record<Role, Role[]>> = {
  menuitem: [...MENU_ITEM_ROLES],
  textbox: ['textbox', 'searchbox'],
  dialog: ['dialog', 'alertdialog'],
  text: STATIC_TEXT,
  label: STATIC_TEXT,
  paragraph: STATIC_TEXT,
};

function rolesOf(step: Step): Role[] | undefined {
  return step.role && (KINDRED[step.role] ?? [step.role]);
}

/** Whether people know such an element by the text inside it. */
export function namedByContent(role: Role): boolean {
  return CONTROL_ROLES.has(role) || SELECTABLE_ROLES.has(role) || role === 'heading' || role === 'columnheader';
}

function textsInside(element: Element): string[] {
  return flatten(element).flatMap((inner) => inner.name || []);
}

/** The name that a snapshot prints. */
export function labelOf(element: Element): string {
  return element.name || (namedByContent(element.role) && textsInside(element)[0]) || '';
}

function fitter(name: Name): (text: string) => Fit {
  return typeof name === 'string' ? fitting(name) : (text) => (name.test(text) ? Fit.exact : Fit.none);
}

function namesOf(element: Element, step: Step): string[] {
  if (!step.role) return element.value ? [element.name, element.value] : [element.name];
  // A row answers to any of its cells.
  return element.role === 'row' || element.role === 'listitem' ? textsInside(element) : [labelOf(element)];
}

/** Lets a platform skip what cannot match. */
export function sieveFor(step: Step, acting = false): Sieve {
  const fit = step.name ? fitter(step.name) : undefined;
  const text = fit && ((candidate: string): boolean => fit(candidate) !== Fit.none);
  // The text that names a row or cell is in an element of another role; the row comes along as its ancestor.
  const textIsInside = text && step.role && SELECTABLE_ROLES.has(step.role);
  // Bare text that is to be acted on may name a row too.
  if (!textIsInside && !(text && !step.role && acting)) return { roles: rolesOf(step), text };
  return { text, cellText: (candidate) => fit!(candidate) <= Fit.plain };
}

function candidates(
  root: Element,
  scopes: ReadonlySet<ElementId> | undefined,
  accept: (element: Element) => boolean,
): Placed[] {
  const found: Placed[] = [];
  const path: Element[] = [];
  const visit = (element: Element, inScope: boolean): void => {
    if (inScope && accept(element)) found.push({ element, ancestors: path.toReversed() });
    path.push(element);
    for (const child of element.children) visit(child, inScope || scopes!.has(element.id));
    path.pop();
  };
  visit(root, scopes === undefined);
  return found;
}

export function place(root: Element, id: ElementId): Placed | undefined {
  return candidates(root, undefined, (element) => element.id === id)[0];
}

/** One text often stands on several elements: a field and its label, a button and the words in it. */
function withoutEchoes(matches: Placed[], step: Step): Placed[] {
  const controls = matches.filter(({ element }) => CONTROL_ROLES.has(element.role));
  const kept = !step.role && controls.length > 0 ? controls : matches;
  const outer = new Set(kept.flatMap(({ ancestors }) => ancestors.map(({ id }) => id)));
  return step.name === undefined ? kept : kept.filter(({ element }) => !outer.has(element.id));
}

/**
 * The step's matches in document order, inside one of `scopes` if given. `partial` lets bare text match a phrase
 * within a longer text, which is good enough for looking and not for acting.
 */
export function matchStep(
  root: Element,
  step: Step,
  options: { scopes?: ReadonlySet<ElementId>; partial?: boolean } = {},
): Placed[] {
  const roles = rolesOf(step);
  const valueFit = step.value === undefined ? undefined : fitter(step.value);
  let matches = candidates(
    root,
    options.scopes,
    (element) =>
      (!roles || roles.includes(element.role)) &&
      step.states.every(({ state, present }) => is(element, state) === present) &&
      (!valueFit || valueFit(element.value ?? '') <= Fit.plain),
  );
  if (step.name !== undefined) {
    const fit = fitter(step.name);
    const fits = matches.map(({ element }) =>
      namesOf(element, step).reduce<number>((best, text) => Math.min(best, fit(text)), Fit.none),
    );
    const textual = !step.role || STATIC_TEXT_ROLES.has(step.role);
    const best = fits.reduce((a, b) => Math.min(a, b), options.partial && textual ? Fit.partial : Fit.plain);
    matches = matches.filter((_, index) => fits[index] === best);
  }
  return pickNth(withoutEchoes(matches, step), step.nth);
}
