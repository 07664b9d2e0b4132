import { LinearBoard } from '../../adapters/boards/linear/linear-board.ts';
import { GitHubForge } from '../../adapters/forges/github/github-forge.ts';
import type { RemoteBoard } from '../../core/ports/board.ts';
import type { RemoteForge } from '../../core/ports/forge.ts';
import type { ForgeSettings, Secrets, TrackerSettings } from '../../core/settings.ts';
import { Memo } from './memo.ts';
import type { SignIns } from './sign-ins.ts';

/** Chooses the adapter for a board or a forge that is not Drover's own. */
export class Remotes {
  private readonly signIns: SignIns;
  private readonly boards = new Memo<RemoteBoard>();
  private readonly forges = new Memo<RemoteForge>();

  constructor(signIns: SignIns) {
    this.signIns = signIns;
  }

  board(settings: Exclude<TrackerSettings, { kind: 'local' }>, secrets: Secrets): RemoteBoard {
    if (settings.kind !== 'linear') throw new Error(`There is no adapter for a ${settings.kind} board.`);
    const { secret, token } = this.signIns.linear(settings, secrets);
    const rateBudget = this.signIns.budgetOf('Linear');
    return this.boards.get([settings, secret], () => new LinearBoard({ settings, token, rateBudget }));
  }

  forge(settings: Exclude<ForgeSettings, { kind: 'local' }>, secrets: Secrets): RemoteForge {
    if (settings.kind !== 'github') throw new Error(`There is no adapter for a ${settings.kind} forge.`);
    const { secret, token } = this.signIns.github(settings, secrets);
    const options = { ...settings, token, isApp: 'app' in settings, rateBudget: this.signIns.budgetOf('GitHub') };
    return this.forges.get([settings, secret], () => new GitHubForge(options));
  }
}
