import { DeskhandError } from '../../model/errors.ts';
import { poll, sleep, withDeadline } from '../../model/time.ts';
import type { Clipboard } from '../platform.ts';
import type { Helper } from './helper.ts';

const FETCH_LIMIT_MS = 2000;
/** Only the first fetch is announced, and that may be a clipboard manager's, or an app's look before it pastes. */
const SECOND_FETCH_MS = 250;
const EARLIER_LOAN_MS = 2000;

export function createClipboard(helper: Helper): Clipboard {
  return {
    readText: () => helper.call('readText'),
    writeText: (text) => helper.call('writeText', text),
    async lend(text, borrower) {
      if (!(await poll(async () => !(await helper.call('isOnLoan')), EARLIER_LOAN_MS)))
        throw new DeskhandError(
          'timeout',
          'the clipboard is waiting, for up to a minute, for an app to take an earlier paste. Try the method "keys".',
        );
      let announce = (): void => {};
      const announced = new Promise<void>((resolve) => (announce = resolve));
      const endLoan = await helper.subscribe('lendText', () => announce(), text, borrower);
      return {
        async giveBack(pasteDue) {
          // If this fails, the loan has ended with its process.
          if (pasteDue !== undefined) await helper.call('notePasteDue', pasteDue).catch(() => {});
          await endLoan();
        },
        async fetched() {
          await withDeadline(announced, FETCH_LIMIT_MS, 'the app did not paste. Try the method "keys".');
          await sleep(SECOND_FETCH_MS);
        },
      };
    },
  };
}
