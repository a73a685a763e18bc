import type { Environment } from '../../../model/environment.ts';
import { DeskhandError, messageOf } from '../../../model/errors.ts';
import { type Call, Connection, Line, orElse, toDaemon } from '../dbus.ts';
import { Accessible } from './accessible.ts';
import { Application, type Directory } from './application.ts';
import { Changes } from './changes.ts';
import { type Reference, REGISTRY, ROOT_PATH } from './protocol.ts';

const BUS_FIX = 'Install at-spi2-core, and set DBUS_SESSION_BUS_ADDRESS to the bus of the desktop session.';
const SILENT = 'the accessibility bus is not answering. Try again, and run diagnose if it stays so.';

/** Asks the service on the session bus that starts the accessibility bus and holds its switch. */
export async function askLauncher<T>(env: Environment, call: Call): Promise<T> {
  let connection: Connection | undefined;
  try {
    if (!env.DBUS_SESSION_BUS_ADDRESS) throw new Error('no session bus was found');
    connection = new Connection(env.DBUS_SESSION_BUS_ADDRESS, 'bus');
    const line = new Line(connection, 'the session bus is not answering');
    return (await line.call<[T]>({ destination: 'org.a11y.Bus', path: '/org/a11y/bus', ...call }))[0];
  } catch (cause) {
    throw unreachable(cause);
  } finally {
    connection?.close();
  }
}

export function unreachable(cause: unknown): DeskhandError {
  const reason = `the accessibility bus cannot be reached (${messageOf(cause)}). ${BUS_FIX}`;
  return new DeskhandError('unsupported', reason, { cause });
}

/** One connection to the accessibility bus, and the programs met on it. */
export class Bus implements Directory {
  readonly connection: Connection;
  readonly changes: Changes;
  readonly #line: Line;
  readonly #applications = new Map<string, Application>();

  static async open(env: Environment): Promise<Bus> {
    const address =
      env.AT_SPI_BUS_ADDRESS || (await askLauncher<string>(env, { interface: 'org.a11y.Bus', member: 'GetAddress' }));
    let bus: Bus | undefined;
    try {
      bus = new Bus(new Connection(address, 'bus'));
      await bus.registered();
      return bus;
    } catch (cause) {
      bus?.close();
      throw unreachable(cause);
    }
  }

  private constructor(connection: Connection) {
    this.connection = connection;
    this.#line = new Line(connection, SILENT);
    this.changes = new Changes(this.#line);
    connection.onClose = () => this.close();
  }

  get closed(): boolean {
    return this.connection.closed;
  }

  application(name: string): Application {
    let app = this.#applications.get(name);
    if (!app) this.#applications.set(name, (app = new Application(this, name)));
    return app;
  }

  /** Asks only the bus and its registry, so a frozen app holds nothing up. Forgets the programs that have left. */
  async registered(): Promise<Application[]> {
    const known = [...this.#applications.values()];
    const desktop = { destination: REGISTRY, path: ROOT_PATH, interface: 'org.a11y.atspi.Accessible' };
    const [[references], [names]] = await Promise.all([
      this.#line.call<[Reference[]]>({ ...desktop, member: 'GetChildren' }),
      this.#line.call<[string[]]>(toDaemon('ListNames')),
    ]);
    for (const app of known.filter(({ name }) => !names.includes(name))) {
      app.close();
      this.#applications.delete(app.name);
    }
    const apps = [...new Set(references.map(([name]) => this.application(name)))];
    await Promise.all(apps.map(async (app) => (app.pid ||= await this.#pidOf(app))));
    return apps.filter((app) => app.pid > 0);
  }

  element(id: string): Accessible | undefined {
    const key = Number.parseInt(id);
    const app = [...this.#applications.values()].find((candidate) => candidate.key === key);
    const path = /^\d+((?:\/\w+)+)$/.exec(id)?.[1];
    return app && path ? new Accessible(app, path) : undefined;
  }

  async handOverActions(): Promise<void> {
    await Promise.all([...this.#applications.values()].map((app) => app.actionLines?.handOver()));
  }

  close(): void {
    this.connection.close();
    this.changes.close();
    for (const app of this.#applications.values()) app.close();
    this.#applications.clear();
  }

  async #pidOf(app: Application): Promise<number> {
    const [pid] = await this.#line.call<[number]>(toDaemon('GetConnectionUnixProcessID', app.name)).catch(orElse([0]));
    return pid!;
  }
}
