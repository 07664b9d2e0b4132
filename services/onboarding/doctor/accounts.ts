/** The board and the forge, and whom they take Drover for. */

import type { Account } from '../../../core/issue.ts';
import type { RepoSettings } from '../../../core/settings.ts';
import { type Examination, type Finding, type Verdict, warning } from './examination.ts';
import type { DoctorParts } from './parts.ts';
import type { Unset } from './variables.ts';

/** No service says whether an ordinary account is a person's, so its name has to. */
const MACHINE_NAME = /drover|(\b|_)bot(\b|_)/i;

/** Gitea has no apps. */
const APP_KEYS: Record<string, string> = {
  linear: '`client_id` and `client_secret`',
  github: '`app_id` and `private_key`',
  github_project: '`app_id` and `private_key`',
};

function appKeysOf({ kind }: { kind: string }, block: string): string | null {
  return APP_KEYS[kind] ? `${APP_KEYS[kind]} under \`${block}\`` : null;
}

export function judgeAccount({ name, isApp }: Account, harm: string, appKeys: string | null): string | Verdict {
  if (isApp || MACHINE_NAME.test(name)) return `Drover acts as ${name}.`;
  return warning(
    `Drover acts as ${name}. If that is a person, ${harm}.`,
    `${appKeys ? `Sign in as an app, with ${appKeys}, or give` : 'Give'} Drover an account with "drover" or "bot" in its name.`,
  );
}

export async function examineBoard(exam: Examination, parts: DoctorParts, unset: Unset): Promise<Finding> {
  const { tracker } = parts.settings;
  const board = await exam.check('Board', { needs: unset(tracker) }, async () => {
    await parts.board().connect();
    await parts.board().poll(null, []);
    const missing = (await parts.board().missingColumns?.()) ?? [];
    if (missing.length > 0) {
      const fix = '`drover start` creates them. If a name is misspelt, correct it under `tracker.columns` first.';
      return warning(`The key works, but these columns do not exist yet: ${missing.join(', ')}.`, fix);
    }
    return `The key works, and the columns are there: ${Object.values(tracker.columns).join(', ')}.`;
  });
  await exam.check('Board account', { needs: [board] }, async () =>
    judgeAccount(
      await parts.board().account(),
      'they are not notified of its questions or results',
      appKeysOf(tracker, 'tracker.provider'),
    ),
  );
  return board;
}

export async function examineForge(exam: Examination, parts: DoctorParts, repo: RepoSettings, unset: Unset) {
  const [forge, account] = await exam.obtain('Forge', { needs: unset(repo.forge) }, async () => {
    await parts.forge(repo).connect();
    return [await parts.forge(repo).account(), 'The token works, and the forge names no lack of access.'];
  });
  await exam.check('Forge account', { needs: [forge] }, async () =>
    judgeAccount(
      account(),
      'they are not notified of its pull requests, and cannot approve them',
      appKeysOf(repo.forge, 'forge'),
    ),
  );
  await exam.check('CI files', { needs: [forge] }, async () => {
    const { mayChangeCi } = account();
    if (mayChangeCi) return 'The token may change the files that define CI.';
    if (mayChangeCi === null) {
      const message =
        'The forge does not list what this token may do. To change .github/workflows, it needs "Workflows".';
      return { status: 'skipped', message };
    }
    return warning(
      'The token lacks the `workflow` scope, so a push that changes .github/workflows will be refused.',
      'Add the scope if agents are to change those files.',
    );
  });
  await exam.check('Signatures', { needs: [forge] }, async () => {
    if (!(await parts.forge(repo).requiresSignatures(repo.base))) return 'The forge shows no rule that asks for them.';
    if (parts.settings.delivery.signingKey) return 'The base asks for them, and `delivery.signing_key` is set.';
    return warning(
      "The base branch takes only signed commits, so Drover's work could not be merged.",
      "Set `delivery.signing_key` to an SSH private key, and register its public half as a signing key of the account that has `delivery.author`'s address.",
    );
  });
  return forge;
}
