import type { GitLogin, Remote } from '../../core/ports/git.ts';
import { sendWithToken } from '../credentials/token-source.ts';
import type { BareRepository } from './bare-repository.ts';
import { type GitCall, type GitResult, runGit } from './git-process.ts';
import { type GitSetup, transferSetup, withoutLogin } from './git-setup.ts';
import { serviceAt } from './remote-address.ts';
import { isLoginRefused } from './transfer-failures.ts';

export const TRANSFER_TIMEOUT_MS = 30 * 60_000;

export interface RemoteCall extends Omit<GitCall, 'config' | 'env' | 'service'> {
  /** Asked before each try, for what to add to the usual set-up. */
  setup?(): GitSetup;
}

/** Nothing that git printed may be shown without `redact`. */
export interface RemoteResult {
  result: GitResult;
  redact(text: string): string;
}

/** Runs git with the remote's login, and again if that is refused and there is a newer one. */
export async function callRemote(repository: BareRepository, remote: Remote, call: RemoteCall): Promise<RemoteResult> {
  const gitDir = await repository.open();
  const service = serviceAt(remote.url);
  const send = async (login: GitLogin | null): Promise<RemoteResult> => {
    const [usual, more] = [transferSetup(remote.url, login), call.setup?.()];
    const config = [...usual.config, ...(more?.config ?? [])];
    const result = await runGit({ ...call, config, env: { ...usual.env, ...more?.env, GIT_DIR: gitDir }, service });
    return { result, redact: (text) => withoutLogin(text, login) };
  };
  return sendWithToken((refused?: GitLogin | null) => remote.login(refused), {
    service,
    send,
    isRefusal: ({ result }) => isLoginRefused(result),
  });
}
