// Gives back what deskhands that have died had borrowed.
import { sleep } from '../../../model/time.ts';
import { loadedToolkit } from '../atspi/process.ts';
import { ifGone, pidOf } from '../windows/clients.ts';
import { relayKeys } from './chromium.ts';
import { focusedWindow, renewFocus } from './family.ts';
import { removeSeats } from './farewell.ts';
import { isAlive, playAbandoned } from './journal.ts';
import { Perch } from './perch.ts';
import { listSeats, type NamedSeat } from './seat-list.ts';
import { clearSpareKeys } from './spare-keys.ts';
import type { Wire } from './wire.ts';

/** How long a frozen app can keep the devices there, unless their going would end it. */
const PATIENCE_MS = 60_000;
/** For the timers of a gesture that was cut short. */
const SETTLE_MS = 100;

async function removeInTheEnd(wire: Wire, seats: NamedSeat[]): Promise<void> {
  const mayUseGtk = async (window: number): Promise<boolean> =>
    !['qt', 'unknown'].includes(loadedToolkit((await pidOf(wire.x, window).catch(ifGone)) ?? 0));
  for (let heeds: typeof mayUseGtk | undefined; ; heeds = mayUseGtk) {
    await sleep(SETTLE_MS);
    if (await removeSeats(wire, seats, { timeoutMs: PATIENCE_MS, heeds })) return;
  }
}

export async function tidyUp(wire: Wire): Promise<void> {
  const { x } = wire;
  const perch = new Perch(wire);
  const seats = await wire.atomically(async () => {
    const all = await listSeats(wire);
    const alive = await Promise.all(all.map((seat) => isAlive(x, seat.owner)));
    const orphans = all.filter((_, index) => !alive[index]);
    await playAbandoned(wire);
    await Promise.all([perch.rest(orphans), clearSpareKeys(wire)]);
    // Our keyboard may have just left the window that the person is in.
    if (orphans.length > 0) await renewFocus(x, (await focusedWindow(x)) ?? 0);
    return orphans;
  });
  if (seats.length > 0) {
    const stopRelay = await relayKeys(x.env, () => undefined);
    await removeInTheEnd(wire, seats).finally(stopRelay);
  }
  perch.destroy();
}
