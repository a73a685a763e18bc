import type { ElementId } from '../../../model/element.ts';
import type { Point, Rect } from '../../../model/geometry.ts';
import { type Call, orElse } from '../dbus.ts';
import type { Application } from './application.ts';
import {
  type Interface,
  LABELLED_BY,
  NATIVE_ROLES,
  type NativeRole,
  NULL_PATH,
  PROPERTIES,
  type Reference,
  roleSet,
  type StateSet,
} from './protocol.ts';

/** What one call tells of an element, or on Qt one call each. */
export interface Summary {
  name: string;
  description?: string;
  childCount?: number;
}

const [SCREEN, WINDOW] = [0, 1];
const [MATCH_ALL, MATCH_ANY] = [1, 2];
const DOCUMENT_ORDER = 1;
const WHOLE_TREE = 2;
const RULE = '(aiia{ss}iaiiasib)';

/** Passed by an element that has all of the states and one of the roles. */
export interface Rule {
  states?: StateSet;
  roles?: NativeRole[];
}

function criteriaOf({ states = [], roles }: Rule): unknown[] {
  const [anyAttributes, anyInterfaces] = [[], []];
  const byRole = roles ? [roleSet(roles), MATCH_ANY] : [[], MATCH_ALL];
  return [states, MATCH_ALL, anyAttributes, MATCH_ALL, ...byRole, anyInterfaces, MATCH_ALL, false];
}

function rectOf([x = 0, y = 0, width = 0, height = 0]: number[]): Rect {
  return { x, y, width, height };
}

/** An element in an app. Each method is one call, and nothing but the role is remembered. */
export class Accessible {
  readonly app: Application;
  readonly path: string;
  /** Toolkits number their paths upwards or at random, so none comes back. */
  readonly id: ElementId;

  constructor(app: Application, path: string) {
    this.app = app;
    this.path = path;
    this.id = `${app.key}${path}`;
  }

  message(on: Interface, member: string, signature?: string, ...body: unknown[]): Call {
    return { destination: this.app.name, path: this.path, interface: `org.a11y.atspi.${on}`, member, signature, body };
  }

  async ask<T>(on: Interface, member: string, signature?: string, ...body: unknown[]): Promise<T> {
    return (await this.app.call<[T]>(this.message(on, member, signature, ...body)))[0];
  }

  async askForElement(
    on: Interface,
    member: string,
    signature: string,
    ...body: unknown[]
  ): Promise<Accessible | undefined> {
    return this.follow(await this.ask<Reference>(on, member, signature, ...body));
  }

  property<T>(on: Interface, name: string): Promise<T> {
    return this.#properties('Get', 'ss', [`org.a11y.atspi.${on}`, name]);
  }

  setNumber(value: number): Promise<void> {
    return this.#properties('Set', 'ssv', ['org.a11y.atspi.Value', 'CurrentValue', ['d', value]]);
  }

  /** A reference may lead into another process, as it does to a WebKit page. */
  follow([name, path]: Reference): Accessible | undefined {
    if (path === NULL_PATH) return undefined;
    return new Accessible(name && name !== this.app.name ? this.app.directory.application(name) : this.app, path);
  }

  async role(): Promise<NativeRole> {
    const known = this.app.knownRole(this.path);
    if (known) return known;
    const role = NATIVE_ROLES[await this.ask<number>('Accessible', 'GetRole')] ?? 'unknown';
    this.app.rememberRole(this.path, role);
    return role;
  }

  states(): Promise<StateSet> {
    return this.ask('Accessible', 'GetState');
  }

  name(): Promise<string> {
    return this.property('Accessible', 'Name');
  }

  childCount(): Promise<number> {
    return this.property('Accessible', 'ChildCount');
  }

  async summary(): Promise<Summary> {
    if (this.app.toolkit === 'qt') return { name: await this.name() };
    type All = { Name?: string; Description: string; ChildCount: number };
    const all = await this.#properties<All>('GetAll', 's', ['org.a11y.atspi.Accessible']);
    return { name: all.Name ?? '', description: all.Description, childCount: all.ChildCount };
  }

  async parent(): Promise<Accessible | undefined> {
    return this.follow(await this.property('Accessible', 'Parent'));
  }

  index(): Promise<number> {
    return this.ask('Accessible', 'GetIndexInParent');
  }

  async children(): Promise<Accessible[]> {
    return this.#followAll(await this.ask('Accessible', 'GetChildren'));
  }

  child(index: number): Promise<Accessible | undefined> {
    return this.askForElement('Accessible', 'GetChildAtIndex', 'i', index);
  }

  async interfaces(): Promise<Set<string>> {
    const names = await this.ask<string[]>('Accessible', 'GetInterfaces');
    return new Set(names.map((name) => name.slice(name.lastIndexOf('.') + 1)));
  }

  attributes(): Promise<Record<string, string | undefined>> {
    return this.ask<Record<string, string>>('Accessible', 'GetAttributes').catch(orElse({}));
  }

  labels(): Promise<Accessible[]> {
    return this.related(LABELLED_BY);
  }

  async related(relation: number): Promise<Accessible[]> {
    const relations = await this.ask<[number, Reference[]][]>('Accessible', 'GetRelationSet').catch(orElse([]));
    return this.#followAll(relations.flatMap(([kind, targets]) => (kind === relation ? targets : [])));
  }

  /** In the toolkit's own space: see `Space`. */
  async extents(): Promise<Rect> {
    return rectOf(await this.ask<number[]>('Component', 'GetExtents', 'u', this.#coordinates));
  }

  async textExtents(start: number, end: number): Promise<Rect> {
    return rectOf(await this.app.call(this.message('Text', 'GetRangeExtents', 'iiu', start, end, this.#coordinates)));
  }

  childAt(point: Point): Promise<Accessible | undefined> {
    return this.askForElement('Component', 'GetAccessibleAtPoint', 'iiu', ...this.#point(point));
  }

  holds(point: Point): Promise<boolean> {
    return this.ask('Component', 'Contains', 'iiu', ...this.#point(point));
  }

  /** An end of -1 is the end of the text. */
  async text(start = 0, end = -1): Promise<string> {
    const text = await this.ask<string>('Text', 'GetText', 'ii', start, end);
    // Firefox pads each character that takes two UTF-16 units.
    return this.app.toolkit === 'gecko' ? text.replaceAll('\ufeff', '') : text;
  }

  /** The app searches by itself, and would try every cell of a spreadsheet: never above one. */
  async matches(rule: Rule, depth: 'children' | 'descendants', limit: number): Promise<Accessible[]> {
    const body = [criteriaOf(rule), DOCUMENT_ORDER, limit, depth === 'descendants'];
    return this.#followAll(await this.ask('Collection', 'GetMatches', `${RULE}uib`, ...body));
  }

  async matchesAfter(last: Accessible, rule: Rule, limit: number): Promise<Accessible[]> {
    const body = [last.path, criteriaOf(rule), DOCUMENT_ORDER, WHOLE_TREE, limit, true];
    return this.#followAll(await this.ask('Collection', 'GetMatchesFrom', `o${RULE}uuib`, ...body));
  }

  #point({ x, y }: Point): number[] {
    return [Math.round(x), Math.round(y), this.#coordinates];
  }

  get #coordinates(): number {
    return this.app.toolkit === 'gtk4' ? WINDOW : SCREEN;
  }

  #followAll(references: Reference[]): Accessible[] {
    return references.flatMap((reference) => this.follow(reference) ?? []);
  }

  async #properties<T>(member: string, signature: string, body: unknown[]): Promise<T> {
    const call = { destination: this.app.name, path: this.path, interface: PROPERTIES, member, signature, body };
    return (await this.app.call<[T]>(call))[0];
  }
}
