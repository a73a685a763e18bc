// X keeps no copy of the clipboard: its owner has to be running. This process is that owner, so that what deskhand
// wrote or put back outlives it. It ends with the display, or when deskhand has gone and another app has copied.
import { toDeskhandError } from '../../../model/errors.ts';
import { XConnection } from '../x11/connection.ts';
import { Holder, type HolderReply, type HolderRequest } from './holder.ts';
import { SelectionOwner } from './owner.ts';

const started = XConnection.open(process.env).then(async (x) => {
  x.onClose(() => process.exit());
  const owner = await SelectionOwner.create(x);
  const holder = new Holder(x, owner);
  owner.onLost = () => void (queue = queue.then(() => holder.shelter()).then(leaveIfSpent, leaveIfSpent));
  return { owner, holder };
});
let queue: Promise<unknown> = started.catch(() => {});
let isAlone = false;

async function leaveIfSpent(): Promise<void> {
  if (isAlone && !(await started).owner.content) process.exit();
}

function answer(reply: HolderReply): void {
  process.send!(reply, () => {});
}

process.on('message', ({ id, request }: { id: number; request: HolderRequest }) => {
  const served = queue.then(async () => (await started).holder.serve(request));
  // Waiting for a paste holds up nothing else.
  if (request.do !== 'fetched') queue = served.catch(() => {});
  served.then(
    () => answer({ id }),
    (error: unknown) => {
      const { code, reason } = toDeskhandError(error);
      answer({ id, failure: { code, reason } });
    },
  );
});

async function carryOnAlone(): Promise<void> {
  await (await started).holder.giveBack();
  isAlone = true;
  await leaveIfSpent();
}

const onDeskhandGone = (): void => void (queue = queue.then(carryOnAlone).catch(() => process.exit(1)));
if (process.connected) process.once('disconnect', onDeskhandGone);
else onDeskhandGone();
