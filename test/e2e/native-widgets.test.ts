// Tree views, Writer's paragraphs and Calc's selections, judged by what the app prints or saves.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { refOf } from '../support/agent.ts';
import { useDesktop } from '../support/desktop.ts';
import { useAgent, useBusyPerson } from '../support/session.ts';

const TREES = fileURLToPath(new URL('../fixtures/trees.py', import.meta.url));

const desktop = useDesktop();
const { call, refusal } = useAgent(desktop);
const person = useBusyPerson(desktop);

async function goBackToTerminal() {
  await person().activate((await person().windows()).find(({ title }) => title === 'Their terminal')!);
}

async function startTree(toolkit: 'gtk' | 'qt') {
  const { child } = desktop.start('/usr/bin/python3', ['-B', TREES, toolkit]);
  let printed = '';
  child.stdout.on('data', (data) => (printed += data));
  await call('wait_for', { window: 'Pantry', target: 'row "Nuts"', timeoutMs: 30_000 });
  await goBackToTerminal();
  return () => printed;
}

test('a row of a Qt tree is clicked by name, and keeps its ref as a branch opens above it', async () => {
  const printed = await startTree('qt');
  const nuts = refOf(await call('snapshot'), 'row "Nuts"');
  await call('click', { target: 'row "Fruit"' });
  await call('press_key', { keys: 'Right' });
  await call('click', { target: 'row "Apple"' });
  await call('click', { target: nuts });
  await expect.poll(printed).toBe('clicked Fruit\nclicked Apple\nclicked Nuts\n');
  expect(await call('snapshot')).toMatch(/row "Fruit" e\d+ ="fresh" expanded\n/);
});

test('a checkbox in a GTK tree view is set', async () => {
  const printed = await startTree('gtk');
  await call('set_value', { target: 'row "Nuts" checkbox', value: true });
  await call('set_value', { target: 'row "Nuts" checkbox', value: false });
  await expect.poll(printed).toBe('checked Nuts\nunchecked Nuts\n');
});

test('Writer gets a paragraph for each line, loses no other to clear, and is not read as if whole', async () => {
  const file = join(desktop.home, 'letter.fodt');
  const spaces = ['office', 'text'].map((name) => `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`);
  const filling = Array.from({ length: 100 }, (_, index) => `Line ${index}`);
  const body = ['One', 'Two', 'Three', ...filling].map((text) => `<text:p>${text}</text:p>`).join('');
  writeFileSync(
    file,
    `<?xml version="1.0"?><office:document ${spaces.join(' ')} office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.text"><office:body><office:text>${body}</office:text></office:body></office:document>`,
  );
  const saved = () =>
    [...readFileSync(file, 'utf8').matchAll(/<text:p\b[^>]*?(?:\/>|>(.*?)<\/text:p>)/g)].map(([, text = '']) =>
      text.replace(/<[^>]*>/g, ''),
    );
  await desktop.launch('writer', [file]);
  await call('wait_for', { window: 'letter.fodt', target: 'paragraph "Three"', timeoutMs: 30_000 });
  await goBackToTerminal();
  await call('set_value', { target: 'paragraph "Three"', value: '' });
  await call('type_text', { target: 'paragraph "Two"', text: 'Zwei', clear: true, method: 'keys' });
  expect(await call('set_value', { target: 'paragraph "One"', value: 'teh (c)\nnext\n' })).not.toContain('no change');
  await call('press_key', { keys: 'mod+s' });
  await expect.poll(saved).toEqual(['teh (c)', 'next', '', 'Zwei', '', ...filling]);
  expect(await call('read_text', { target: 'document' })).toContain('Only the paragraphs in view');
});

test('emptying a cell spares the others that are selected, and an open editor is not typed into', async () => {
  await desktop.launch('calc');
  await call('wait_for', { window: 'Calc', target: 'cell "A1"', timeoutMs: 30_000 });
  await goBackToTerminal();
  for (const row of [1, 2]) await call('set_value', { target: `cell "A${row}"`, value: row });
  await call('press_key', { keys: 'shift+Up shift+Up' });
  await call('set_value', { target: 'cell "A2"', value: '' });
  await call('press_key', { target: 'cell "A1"', keys: 'F2' });
  await call('wait_for', { target: 'paragraph[focused]' });
  expect(await refusal('set_value', { target: 'cell "A1"', value: 'x' })).toContain('is being edited');
  await call('press_key', { keys: 'Escape' });
  expect(await call('read_text', { target: 'cell "A1:A2"' })).toMatch(/\| 1\s*$/);
});
