import { MASTER_POINTER, type Seat, type Wire } from './wire.ts';

export interface NamedSeat extends Seat {
  name: string;
  /** The journal of the deskhand that made it. */
  owner: string;
}

export async function listSeats(wire: Wire): Promise<NamedSeat[]> {
  return (await wire.devices()).flatMap(({ use, name, deviceId, attachment }) => {
    const owner = /^deskhand (\w+) \w+ pointer$/.exec(name)?.[1];
    return use === MASTER_POINTER && owner ? [{ name, owner, pointer: deviceId, keyboard: attachment }] : [];
  });
}
