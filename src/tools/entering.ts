import * as z from 'zod/mini';
import { DeskhandError } from '../model/errors.ts';
import { TYPING_METHODS } from '../model/vocabulary.ts';
import { described, flag, optional, pointing, target } from './parameters.ts';
import { actionReply } from './replies.ts';
import { defineTool } from './tool.ts';

export const typeText = defineTool({
  name: 'type_text',
  kind: 'act',
  description:
    'Type any text exactly, at the caret of a target or of what has the focus in the window, and read it back.',
  input: {
    text: optional(z.string()),
    secret: optional(z.string(), 'In place of text: type DESKHAND_SECRET_<this>, unseen, into a password field'),
    target: optional(target),
    clear: flag('Replace what is there'),
    submit: flag('Press Enter afterwards'),
    method: optional(z.enum(TYPING_METHODS)),
    ...pointing,
  },
  positional: ['text'],
  run: async (desktop, { text, secret, ...args }, { signal }) =>
    actionReply(await desktop.at(args).type({ text, secret }, { ...args, signal })),
});

export const pressKey = defineTool({
  name: 'press_key',
  kind: 'act',
  description: 'Press keys or shortcuts in the window, after focusing the target if one is given.',
  input: {
    keys: described(z.string(), '"Enter", "mod+s" (mod is Command or Control), "Tab Tab Space", "Down*5"'),
    target: optional(target),
    ...pointing,
  },
  positional: ['keys'],
  run: async (desktop, args, { signal }) => actionReply(await desktop.at(args).press(args.keys, { ...args, signal })),
});

export const setValue = defineTool({
  name: 'set_value',
  kind: 'act',
  description:
    'Set a value and read it back: the text of a field or cell, a number, an ISO date or time, true or false for what can be checked or selected, or the name of an option in a combobox or list.',
  // One type keeps the schema flat; a number or boolean is taken as its text.
  input: {
    target,
    value: z.pipe(
      z.transform((value) => (['number', 'boolean'].includes(typeof value) ? String(value) : value)),
      z.string(),
    ),
    ...pointing,
  },
  positional: ['target', 'value'],
  run: async (desktop, args, { signal }) =>
    actionReply(await desktop.at(args).setValue(args.value, { ...args, signal })),
});

export const invoke = defineTool({
  name: 'invoke',
  kind: 'act',
  description:
    "Choose a menu path from the menu bar or, with a target, from its context menu; a wrong path lists the items. Or perform one of a target's accessibility actions.",
  input: {
    menu: optional(z.string(), '"File > Save As". Without a menu bar, start at the button that opens the menu'),
    target: optional(target),
    action: optional(z.string(), 'press (default), focus, or one that find lists'),
    ...pointing,
  },
  positional: ['target', 'action'],
  async run(desktop, { menu, action, ...args }, { signal }) {
    const options = { ...args, signal };
    if (menu !== undefined && action === undefined) return actionReply(await desktop.at(args).menu(menu, options));
    if (menu !== undefined || args.target === undefined)
      throw new DeskhandError('invalid', 'give either a menu path, or a target and its action.');
    return actionReply(await desktop.window(args.window).locator(args.target).invoke(action, options));
  },
});
