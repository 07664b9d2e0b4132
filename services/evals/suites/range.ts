import { Misconfiguration } from '../../../core/errors.ts';
import type { Mirror } from '../../../core/ports/git.ts';
import type { RepoSettings } from '../../../core/settings.ts';

const FORMS = 'Give TIP or SINCE..TIP, each a branch, a tag or a commit, such as v1.2..main or HEAD~50..';

/** Fetches the repository, and reads a range as git would there. `HEAD`, and a side that is left out, is the base. */
export async function fetchRange(mirror: Mirror, repo: RepoSettings, range: string, signal: AbortSignal) {
  const sides = range.split('..');
  if (sides.length > 2 || range.includes('...')) throw new Misconfiguration(`"${range}" is not a range.`, FORMS);
  const base = repo.base ?? (await mirror.defaultBranch());
  const [head] = await mirror.fetch([base], signal);
  if (!head) {
    throw new Misconfiguration(`${repo.url} has no branch "${base}".`, 'Correct `base` under `repos` in the workflow.');
  }

  const commitOf = async (side: string): Promise<string> => {
    const [, name = '', steps] = /^([^~^]*)(.*)$/s.exec(side) ?? [];
    const refs = name === '' || name === 'HEAD' ? null : await mirror.fetchAll(head, signal);
    const start = refs ? (refs.get(`refs/tags/${name}`) ?? refs.get(`refs/heads/${name}`) ?? name) : head;
    const commit = await mirror.resolve(`${start}${steps}`);
    if (commit === null) throw new Misconfiguration(`${repo.url} has no commit "${side}".`, FORMS);
    return commit;
  };

  const [tip = '', since] = sides.reverse();
  return { tip: await commitOf(tip), since: since === undefined ? null : await commitOf(since) };
}
