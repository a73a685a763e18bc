// Removes our devices without harm. GTK exits if it asks about one that has gone, and it asks about them all whenever
// a window gets the focus. So none may go while an app has events to work through.
import { ifGone, stackedClients } from '../windows/clients.ts';
import { answersPings, caughtUp } from './barrier.ts';
import { listSeats, type NamedSeat } from './seat-list.ts';
import { XI, type Wire } from './wire.ts';

const ALL_MASTERS = 1;
const MOST_ATTEMPTS = 5;

export interface Patience {
  timeoutMs: number;
  /** Which windows' apps are waited for. All, unless given. */
  heeds?: (window: number) => Promise<boolean>;
}

async function attempt(wire: Wire, seats: NamedSeat[], patience: Patience): Promise<'removed' | 'busy' | 'stirred'> {
  const { x } = wire;
  const { timeoutMs, heeds = async () => true } = patience;
  const isQuiet = async (window: number): Promise<boolean> =>
    !(await answersPings(x, window).catch(ifGone)) ||
    !(await heeds(window)) ||
    // An app answers when it reads the ping, which may be before it acts on the events ahead of it.
    ((await caughtUp(x, window, timeoutMs)) && caughtUp(x, window, timeoutMs));
  const [clients, { focus }] = await Promise.all([stackedClients(x), x.call('GetInputFocus')]);
  let focusMoved = false;
  const unlisten = x.onEvent(({ name }) => void (focusMoved ||= name === 'XIFocusIn'));
  wire.post(...clients.map((client) => wire.select(client, ALL_MASTERS, [XI.FocusIn])));
  try {
    if ((await Promise.all(clients.map(isQuiet))).includes(false)) return 'busy';
    return await wire.atomically(async () => {
      const [present, now, holder] = await Promise.all([listSeats(wire), stackedClients(x), x.call('GetInputFocus')]);
      // A new window gets the focus before the window manager lists it.
      if (focusMoved || holder.focus !== focus || now.some((client) => !clients.includes(client))) return 'stirred';
      const ours = present.filter(({ name }) => seats.some((seat) => seat.name === name));
      wire.post(...ours.map((seat) => wire.removeSeat(seat)));
      return 'removed';
    });
  } finally {
    unlisten();
    if (!x.closed) wire.post(...clients.map((client) => wire.select(client, ALL_MASTERS, [])));
  }
}

/** False if they have to stay for now. */
export async function removeSeats(wire: Wire, seats: NamedSeat[], patience: Patience): Promise<boolean> {
  for (let attempts = 0; attempts < MOST_ATTEMPTS; attempts++) {
    const outcome = await attempt(wire, seats, patience);
    if (outcome !== 'stirred') return outcome === 'removed';
  }
  return false;
}
