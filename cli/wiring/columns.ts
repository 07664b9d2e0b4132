import { setTimeout } from 'node:timers/promises';
import { LinearBoardSetup } from '../../adapters/boards/linear/board-setup.ts';
import type { Loaded } from '../../config/load.ts';
import { Outage } from '../../core/errors.ts';
import type { Log } from '../../core/ports/log.ts';
import { backoffMs } from '../../support/backoff.ts';
import type { SignIns } from './sign-ins.ts';

/** Asks the board for its columns, if the workflow only guesses at them. */
export async function settleColumns(loaded: Loaded, signIns: SignIns): Promise<Loaded> {
  const { tracker } = loaded.workflow.settings;
  if (!loaded.onBoard || tracker.kind !== 'linear') return loaded;
  const { token } = signIns.linear(tracker, loaded.secrets);
  const setup = new LinearBoardSetup({ settings: tracker, token, rateBudget: signIns.budgetOf('Linear') });
  return loaded.onBoard(await setup.columnsInScope(tracker));
}

/** With a wrong guess Drover would take the wrong issues, so it waits out an outage. */
export async function awaitColumns(loaded: Loaded, signIns: SignIns, log: Log): Promise<Loaded> {
  for (let tries = 1; ; tries++) {
    try {
      const settled = await settleColumns(loaded, signIns);
      const named = Object.entries(settled.workflow.settings.tracker.columns).map(([role, name]) => `${role}: ${name}`);
      if (settled !== loaded) log.info({}, `The columns are { ${named.join(', ')} }.`);
      return settled;
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      log.warn({}, `${error.message} Drover needs to know the board's columns, and tries again.`);
      await setTimeout(backoffMs(tries));
    }
  }
}
