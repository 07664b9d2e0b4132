import type { Relative } from '../../../core/issue.ts';
import { provenanceOf } from '../labels/history.ts';
import { descriptionIn } from '../labels/own-comment.ts';
import type { Features } from './features.ts';
import { historyOf, isOutOfSight, type Nodes, nodesIn, refIn, type TextNode, textFragment } from './issue-nodes.ts';
import { identifierOf } from './names.ts';
import type { Repository } from './repository.ts';

interface Answer {
  repository: { issue: { parent?: TextNode | null; blockedBy?: Nodes<TextNode> } | null } | null;
}

/** Their writers are judged by what they may do in this issue's repository, wherever the relatives are. */
export async function readRelatives(
  { api, people }: Repository,
  number: number,
  { dependencies, subIssues }: Features,
  boardOwner: string,
): Promise<Relative[]> {
  if (!dependencies && !subIssues) return [];
  const query = `
    query Relatives($owner: String!, $repo: String!, $number: Int!) {
      repository(owner: $owner, name: $repo) {
        issue(number: $number) {
          ${subIssues ? 'parent { ...text }' : ''}
          ${dependencies ? 'blockedBy(first: 10) { nodes { ...text } }' : ''}
        }
      }
    }
    ${textFragment()}`;
  const variables = { ...api.repo, number };
  const answer = await api.graphql<Answer>(
    query,
    variables,
    (error) => error.type === 'NOT_FOUND' || isOutOfSight(error),
  );
  const { parent, blockedBy } = answer.repository?.issue ?? {};

  const relatives: Relative[] = [];
  for (const node of [...(parent ? [parent] : []), ...nodesIn(blockedBy)]) {
    const { author, edits } = await provenanceOf(historyOf(node), [], (account) => people.describe(account));
    relatives.push({
      relation: node === parent ? 'parent' : 'blocker',
      identifier: identifierOf(refIn(node), boardOwner),
      title: node.title,
      description: descriptionIn(node.body),
      writers: [author, ...edits.map(({ by }) => by)],
    });
  }
  return relatives;
}
