import { sameName } from '../../../core/issue.ts';
import { unlessRejected } from '../../forges/common/rejection.ts';
import type { GiteaApi } from '../../gitea/gitea-api.ts';
import type { GiteaIssue, GiteaLabel } from '../../gitea/payloads.ts';

const COLOR = '#6e7781';

export const named = (name: string) => (label: GiteaLabel) => sameName(label.name, name);

/** A repository's labels, by name in any case. Gitea itself drops a name that it does not know, and says nothing. */
export class Labels {
  readonly #api: GiteaApi;

  constructor(api: GiteaApi) {
    this.#api = api;
  }

  async missing(names: readonly string[]): Promise<string[]> {
    const all = await this.#all();
    return names.filter((name) => !all.some(named(name)));
  }

  /** Creates those that do not exist. */
  async idsOf(names: readonly string[]): Promise<number[]> {
    const all = names.length > 0 ? await this.#all() : [];
    const ids: number[] = [];
    for (const name of names) {
      const label =
        all.find(named(name)) ?? (await this.#api.send<GiteaLabel>('POST', 'labels', { name, color: COLOR }));
      ids.push(label.id);
    }
    return ids;
  }

  async add(number: number, name: string): Promise<void> {
    await this.#api.send('POST', `issues/${number}/labels`, { labels: await this.idsOf([name]) });
  }

  /** Takes off all that match, since two labels can have one name. */
  async remove(number: number, isUnwanted: (label: GiteaLabel) => boolean): Promise<void> {
    for (const { id } of (await this.#api.get<GiteaLabel[]>(`issues/${number}/labels`)).filter(isUnwanted)) {
      await this.#api.send('DELETE', `issues/${number}/labels/${id}`);
    }
  }

  /** The open issues that have all of these labels. */
  async openIssuesWith(names: readonly string[]): Promise<GiteaIssue[]> {
    // The server's filter knows only the repository's own labels, splits at commas, and wants every label of a name.
    const [own, shared] = [await this.#own(), await this.#ofOrganization()];
    const filter = names.flatMap((name) => {
      const [label, twin] = own.filter(named(name));
      return label && !twin && !shared.some(named(name)) && !name.includes(',') ? [label.name] : [];
    });
    const issues = await this.#api.list<GiteaIssue>('issues', { type: 'issues', state: 'open', labels: filter.join() });
    return issues.filter(({ labels }) => names.every((name) => labels.some(named(name))));
  }

  async #all(): Promise<GiteaLabel[]> {
    return [...(await this.#own()), ...(await this.#ofOrganization())];
  }

  #own(): Promise<GiteaLabel[]> {
    return this.#api.list('labels');
  }

  /** None if the owner is a person, or if the token lacks the scope read:organization. */
  async #ofOrganization(): Promise<GiteaLabel[]> {
    const [owner] = this.#api.repo.split('/');
    return (await unlessRejected(this.#api.list<GiteaLabel>(`/orgs/${owner}/labels`), 403, 404)) ?? [];
  }
}
