import type { GiteaApi } from '../../gitea/gitea-api.ts';
import type { GiteaEvent, GiteaIssue, GiteaUser } from '../../gitea/payloads.ts';
import type { History, IssueEvent } from '../labels/history.ts';

const KINDS: Readonly<Record<string, 'closed' | 'reopened' | 'edited'>> = {
  close: 'closed',
  reopen: 'reopened',
  change_title: 'edited',
};

/** Oldest first. Entries are left out after paging and the total is only the page's, so it ends at an empty page. */
export async function readTimeline(api: GiteaApi, number: number): Promise<GiteaEvent[]> {
  const limit = await api.pageSize();
  const timeline: GiteaEvent[] = [];
  for (let page = 1; ; page++) {
    const entries = await api.get<GiteaEvent[] | null>(`issues/${number}/timeline`, { page, limit });
    if (!entries?.length) return timeline;
    timeline.push(...entries);
  }
}

export function historyOf(issue: GiteaIssue, timeline: readonly GiteaEvent[]): History<GiteaUser> {
  const events = timeline.flatMap(({ type, user, created_at, label, body }): IssueEvent<GiteaUser>[] => {
    const deed = { by: user, at: Date.parse(created_at) };
    if (type === 'label' && label)
      return [{ ...deed, kind: body === '1' ? 'labeled' : 'unlabeled', label: label.name }];
    return KINDS[type] ? [{ ...deed, kind: KINDS[type] }] : [];
  });
  return { author: issue.user, createdAt: Date.parse(issue.created_at), events };
}
