// What a page's alert, confirm or prompt puts up. Neither browser says that it is modal, nor Firefox that it is a dialog.
import type { Accessible } from './accessible.ts';
import { ancestor, type Node } from './node.ts';

async function hasClass(at: Accessible, name: RegExp, levels = 0): Promise<boolean> {
  if (name.test((await at.attributes()).class ?? '')) return true;
  const children = levels > 0 ? await at.children() : [];
  return (await Promise.all(children.map((child) => hasClass(child, name, levels - 1)))).includes(true);
}

export async function isPrompt(node: Node): Promise<boolean> {
  const { at, role, parent } = node;
  if ((role !== 'dialog' && role !== 'panel') || ancestor(node, (above) => above.role === 'document web')) return false;
  if (at.app.toolkit === 'gecko') return parent?.role === 'internal frame' && hasClass(parent.at, /\bdialogFrame\b/);
  return at.app.toolkit === 'chromium' && role === 'dialog' && hasClass(at, /^JavaScriptTabModalDialog/, 4);
}
