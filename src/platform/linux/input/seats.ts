// Our own master devices (X's "multi-pointer" feature).
import { DeskhandError } from '../../../model/errors.ts';
import { removeSeats } from './farewell.ts';
import type { Keyboard, Keymap } from './keymap.ts';
import { Perch } from './perch.ts';
import type { Rig } from './route.ts';
import { listSeats, type NamedSeat } from './seat-list.ts';
import type { Seat } from './wire.ts';
import { copyMap, NO_LOCKS, setState } from './xkb.ts';

/** XTEST has seven bits for a device. */
const LAST_DEVICE = 127;

export class Seats {
  readonly acting: NamedSeat;
  /** Its keyboard hides the other's focus from the window manager: see lease.ts. */
  readonly cover: NamedSeat;
  readonly #perch: Perch;
  readonly #rig: Rig;
  #copied: Keymap | undefined;

  /** Run it atomically. */
  static async create(rig: Rig): Promise<Seats> {
    const { wire, journal } = rig;
    const perch = new Perch(wire);
    const made: Seat[] = [];
    const add = async (kind: string): Promise<NamedSeat> => {
      const name = `deskhand ${journal.owner} ${kind}`;
      await wire.x.command(wire.addSeat(name));
      const seat = (await listSeats(wire)).find((one) => one.name === `${name} pointer`);
      if (seat) made.push(seat);
      if (seat && seat.keyboard <= LAST_DEVICE) return seat;
      throw new DeskhandError('unsupported', 'the X server has no room for more input devices. Use foreground mode.');
    };
    try {
      await perch.rest([]);
      // The janitor finds seats by their names; this entry only keeps it on watch.
      journal.record(perch, []);
      const seats = new Seats(rig, perch, await add('acting'), await add('cover'));
      await perch.rest(made);
      return seats;
    } catch (error) {
      wire.post(...made.map((seat) => wire.removeSeat(seat)));
      perch.destroy();
      journal.forget(perch);
      throw error;
    }
  }

  private constructor(rig: Rig, perch: Perch, acting: NamedSeat, cover: NamedSeat) {
    this.#rig = rig;
    this.#perch = perch;
    this.acting = acting;
    this.cover = cover;
  }

  park(): Promise<void> {
    return this.#perch.rest([this.acting, this.cover]);
  }

  /** False if an app is still busy after that time, so that they have to stay. */
  async remove(timeoutMs: number): Promise<boolean> {
    if (!(await removeSeats(this.#rig.wire, [this.acting, this.cover], { timeoutMs }))) return false;
    this.#perch.destroy();
    this.#rig.journal.forget(this.#perch);
    return true;
  }

  /**
   * Apps read keys by the person's layout, or by ours while they take our seat for theirs, so the two must agree.
   * Tells whether they did not.
   */
  mirror({ keymap, state }: Keyboard): boolean {
    const { wire } = this.#rig;
    const differed = this.#copied !== keymap;
    if (differed) wire.post(...copyMap(wire, keymap.map, this.acting));
    this.#copied = keymap;
    wire.post(setState(wire, this.acting, { ...NO_LOCKS, group: state.group }, NO_LOCKS));
    return differed;
  }
}
