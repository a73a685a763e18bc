import { existsSync, readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { dirname } from 'node:path';
import sharp from 'sharp';
import { expect, test, vi } from 'vitest';
import { Secrets } from '../../src/safety/secrets.ts';
import { readTraces, TRACE_LIMITS, traceFolder } from '../../src/safety/trace-folder.ts';
import { Tracer } from '../../src/safety/trace.ts';
import { emptyHome } from '../support/empty-home.ts';

const { redact } = new Secrets({ DESKHAND_SECRET_PW: 'hunter2' });
const click = { tool: 'click', target: 'button "Save"', route: 'accessibility', outcome: 'confirmed' };
const size = { width: 2000, height: 100 };
const picture = () => ({
  ...size,
  channels: 3 as const,
  data: new Uint8Array(600_000),
  bounds: { x: 0, y: 0, ...size },
});

test('the private, greppable file is there at once, and its tree and picture come later', async () => {
  const { env } = emptyHome();
  const tracer = new Tracer(env, redact);
  const tree = vi.fn(() => 'window "A"\n button "Save" e1');
  const file = tracer.record({ ...click, diff: '+ dialog "Save As"', tree, picture });
  expect(readFileSync(file, 'utf8')).toContain('+ dialog');
  await Promise.resolve();
  expect(tree).not.toHaveBeenCalled();
  await tracer.flush();
  expect(readFileSync(file, 'utf8')).toContain('\ntarget: button "Save"\n');
  const [trace] = await readTraces(env, 5);
  expect(trace).toMatchObject({ ...click, file, diff: '+ dialog "Save As"', tree: tree() });
  expect(await sharp(trace.picture).metadata()).toMatchObject({ width: 1280, height: 64 });
  expect([file, trace.picture, dirname(file)].map((path) => statSync(path).mode & 0o777)).toEqual([
    0o600, 0o600, 0o700,
  ]);
});

test('no field holds a secret, forges another or drives a terminal', async () => {
  const { env } = emptyHome();
  const tracer = new Tracer(env, redact);
  const text = 'hunter2\noutcome: forged\n\ntree:\n\u001b[2J\u2028route: forged';
  const file = tracer.record({ tool: 'click', note: text, target: text, outcome: 'failed', diff: text });
  await tracer.flush();
  for (const piece of ['hunter2', '\u001b']) expect(readFileSync(file, 'utf8')).not.toContain(piece);
  const kept = '[secret]\noutcome: forged\n\ntree:\n\\u001b[2J\\u2028route: forged';
  expect((await readTraces(env, 1))[0]).toMatchObject({
    note: kept,
    diff: kept,
    outcome: 'failed',
    route: undefined,
    tree: undefined,
  });
});

test('a failing tree or picture loses only itself', async () => {
  const { env } = emptyHome();
  const tracer = new Tracer(env, redact);
  const fail = () => Promise.reject(new Error('gone'));
  tracer.record({ ...click, tree: fail, picture: fail });
  await tracer.flush();
  expect(await readTraces(env, 5)).toMatchObject([click]);
});

test('a folder that takes no files harms nothing, and no file is named', async () => {
  const { env, write } = emptyHome();
  write('.local/state/deskhand/traces', '');
  const tracer = new Tracer(env, redact);
  const file = tracer.record({ ...click, picture });
  await tracer.flush();
  expect(file).toBeUndefined();
});

test.each([{ files: 10 }, { bytes: 12_000 }])('the oldest go first under %j', async (limit) => {
  const { env } = emptyHome();
  const tracer = new Tracer(env, redact, { ...TRACE_LIMITS, ...limit });
  for (let index = 10; index < 40; index++) {
    tracer.record({ ...click, note: String(index), diff: 'x'.repeat(1000) });
    await tracer.flush();
  }
  expect((await readTraces(env, 100)).map(({ note }) => note).join()).toBe('30,31,32,33,34,35,36,37,38,39');
});

test("old traces go with a new process's first, and other files stay", async () => {
  const { env, write } = emptyHome();
  const first = new Tracer(env, redact);
  const old = first.record(click);
  await first.flush();
  write('.local/state/deskhand/traces/mine.txt', '');
  for (const file of [old, `${traceFolder(env)}/mine.txt`]) utimesSync(file, 1, 1);
  const second = new Tracer(env, redact);
  second.record(click);
  await second.flush();
  expect(existsSync(old)).toBe(false);
  expect(readdirSync(traceFolder(env))).toHaveLength(2);
});
