// The process that makes deskhand's native calls, on its main thread. A crash or a hang here costs only this process.
import { toDeskhandError } from '../../../model/errors.ts';
import type { Message, Request } from '../protocol.ts';
import { forgetOldNodes } from './ax.ts';
import { scoped } from './ffi.ts';
import { OPERATIONS, STREAMS } from './operations.ts';
import { cleanups, drain, noteActivity, unfinished, type Stop } from './run-loop.ts';

const streams = new Map<number, Stop>();

function send(message: Message): void {
  // If deskhand has gone, the disconnect event follows.
  process.send?.(message, () => {});
}

function handle(request: Request): unknown {
  if (request.kind === 'call') return Reflect.apply(OPERATIONS[request.name], undefined, request.args);
  const { stream } = request;
  if (request.kind === 'start') {
    const emit = (value: unknown): void => send({ kind: 'event', stream, value });
    streams.set(stream, Reflect.apply(STREAMS[request.name], undefined, [emit, ...request.args]) as Stop);
  } else {
    streams.get(stream)?.();
    streams.delete(stream);
  }
  return undefined;
}

process.on('message', (request: Request) => {
  try {
    const value = scoped(() => {
      forgetOldNodes();
      drain();
      return handle(request);
    });
    send({ kind: 'result', value });
  } catch (error) {
    const { code, reason } = toDeskhandError(error);
    send({ kind: 'failure', code, reason });
  }
  noteActivity();
});

function exit(): void {
  const undos = [...streams.values(), ...cleanups];
  streams.clear();
  for (const undo of undos) {
    try {
      scoped(undo);
    } catch {
      // An app that has quit needs nothing undone, and must not keep the rest from being undone.
    }
  }
  void Promise.all(unfinished).then(() => process.exit());
}

for (const event of ['disconnect', 'SIGINT', 'SIGTERM', 'SIGHUP']) process.on(event, exit);
