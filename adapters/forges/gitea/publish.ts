import { Outage, Refusal } from '../../../core/errors.ts';
import type { PullRequestContent } from '../../../core/ports/forge.ts';
import type { GiteaApi } from '../../gitea/gitea-api.ts';
import type { GiteaPull } from '../../gitea/payloads.ts';
import { isRejection } from '../common/rejection.ts';
import { fitNewBody, shorten, withSection } from '../common/text.ts';

const TITLE_LIMIT = 255;

/** Opens or updates the branch's pull request, and returns its number. */
export async function publish(api: GiteaApi, content: PullRequestContent): Promise<number> {
  let pull = await findOpen(api, content.branch);
  if (!pull) {
    try {
      return await create(api, content);
    } catch (error) {
      // It may exist all the same: the reply was lost, or someone else opened it first.
      if (error instanceof Outage || isRejection(error, 409)) pull = await findOpen(api, content.branch);
      if (!pull) throw isRejection(error, 404) ? ((await missingBranch(api, content)) ?? error) : error;
    }
  }
  await writeSection(api, pull, content.section);
  return pull.number;
}

export async function writeSection(api: GiteaApi, pull: GiteaPull, section: string): Promise<void> {
  const body = withSection(pull.body, section);
  if (body !== null) await api.send('PATCH', `pulls/${pull.number}`, { body });
}

/** Anyone can open a pull request from a fork, or by AGit, which has no branch. Only writers can push a branch. */
export function isFromOwnBranch({ head, base }: GiteaPull): boolean {
  return head.repo_id === base.repo_id && head.label !== '';
}

/** The list cannot be filtered by branch, and the route that takes one may answer with a closed pull request. */
async function findOpen(api: GiteaApi, branch: string): Promise<GiteaPull | undefined> {
  const open = await api.list<GiteaPull>('pulls', { state: 'open' });
  return open.find((pull) => isFromOwnBranch(pull) && pull.head.label === branch);
}

async function create(api: GiteaApi, { branch, base, title, body, section, draft }: PullRequestContent) {
  const fields = { title: shorten(draft ? `WIP: ${title}` : title, TITLE_LIMIT, '…'), body: fitNewBody(body, section) };
  return (await api.send<GiteaPull>('POST', 'pulls', { head: branch, base, ...fields })).number;
}

async function missingBranch(api: GiteaApi, { branch, base }: PullRequestContent): Promise<Refusal | null> {
  const lacks = async (name: string) => (await api.find(`branches/${encodeURIComponent(name)}`)) === null;
  if (await lacks(base)) {
    return new Refusal(`Gitea has no branch ${base} to merge into.`, 'Set `base` under `repos` to one that exists.');
  }
  if (!(await lacks(branch))) return null;
  return new Refusal(
    `Gitea has no branch ${branch} to open a pull request from.`,
    'Restore the branch if it was deleted. Otherwise check that `url` and `forge.repo` name the same repository.',
  );
}
