// Chromium, and so every Electron app, takes a device's keys only from the newest master keyboard. While we have
// keyboards of our own it would ignore the person's. It does take keys that are sent to it, so theirs are passed on.
import { access, readlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Environment } from '../../../model/environment.ts';
import { ifGone, pidOf, stackedClients } from '../windows/clients.ts';
import { packet, words, XConnection } from '../x11/connection.ts';
import { helperWindow, isSameClient } from '../x11/helper-window.ts';
import { EventMask } from '../x11/protocol.ts';
import { caughtUp } from './barrier.ts';
import { grabKey, ungrabKey } from './sent-keys.ts';

const CATCH_UP_MS = 1000;
const ANY_KEY = 0;
const ANY_MODIFIER = 0x8000;
const GET_MODIFIER_MAPPING = 119;

async function hasChromiumFiles(pid: number): Promise<boolean> {
  const program = await readlink(`/proc/${pid}/exe`);
  await access(join(`/proc/${pid}/root`, dirname(program), 'resources.pak'));
  return true;
}

/** It shows by the files beside its program, or else by the window that it keeps for the clipboard. */
export async function isChromium(x: XConnection, window: number): Promise<boolean> {
  const [pid, { children }] = await Promise.all([pidOf(x, window).catch(ifGone), x.call('QueryTree', x.root)]);
  if (pid && (await hasChromiumFiles(pid).catch(() => false))) return true;
  const own = children.filter((child) => isSameClient(x, window, child));
  const names = await Promise.all(own.map((child) => x.text(child, 'WM_NAME').catch(ifGone)));
  return names.some((name) => /^Chromium clipboard/i.test(name ?? ''));
}

/** Passes the person's keys on to Chromium's windows until the function returned is called. */
export async function relayKeys(env: Environment, onKey: () => void): Promise<() => Promise<void>> {
  // A connection that holds a grab of the person's keyboard can act on no other devices, so this needs its own.
  const x = await XConnection.open(env);
  const known = new Map<number, boolean>();
  const scan = async (): Promise<void> => {
    const [clients, mapping] = await Promise.all([
      stackedClients(x),
      x.request(packet(GET_MODIFIER_MAPPING, 0, words())),
    ]);
    await Promise.all(
      clients.map(async (client) => known.has(client) || known.set(client, await isChromium(x, client))),
    );
    for (const [client, chromium] of known) {
      if (!clients.includes(client)) known.delete(client);
      else if (chromium) {
        // This fails, harmlessly, while another deskhand does the job.
        x.post(grabKey(client, ANY_KEY, ANY_MODIFIER));
        // A modifier must not start a grab, which would keep the next key from the desktop's shortcuts.
        for (const keycode of mapping.subarray(32)) if (keycode) x.post(ungrabKey(client, keycode, ANY_MODIFIER));
      }
    }
    await x.sync();
  };

  x.onEvent(({ name, wid = 0, rawData }) => {
    if (name !== 'KeyPress' && name !== 'KeyRelease') return;
    x.send('SendEvent', wid, 0, 0, rawData);
    onKey();
  });
  try {
    // The window's end tells other deskhands to take over.
    const [list] = await Promise.all([x.atom('_NET_CLIENT_LIST_STACKING'), helperWindow(x)]);
    x.select(x.root, EventMask.SubstructureNotify | EventMask.PropertyChange, ({ name, atom }) => {
      if (name === 'DestroyNotify' || name === 'MapNotify' || atom === list) scan().catch(() => undefined);
    });
    await scan();
  } catch (error) {
    x.abandon();
    throw error;
  }
  return async () => {
    // It asks for the list of keyboards when it gets to the news that ours have gone. By then there may be new ones,
    // and it would drop the keys that came in between.
    const browsers = [...known].flatMap(([client, chromium]) => (chromium ? [client] : []));
    await Promise.allSettled(browsers.map((client) => caughtUp(x, client, CATCH_UP_MS)));
    for (const client of known.keys()) x.post(ungrabKey(client, ANY_KEY, ANY_MODIFIER));
    // Keys that are already on their way to us are still passed on.
    await x.sync().catch(() => undefined);
    await x.close();
  };
}
