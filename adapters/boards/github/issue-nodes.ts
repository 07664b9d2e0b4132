/** An issue as GraphQL gives it. Its text, its labels and its history come in one answer, so they agree. */

import type { Issue } from '../../../core/issue.ts';
import type { GraphqlError } from '../../github/github-api.ts';
import type { Account } from '../../github/people.ts';
import type { History, IssueEvent } from '../labels/history.ts';
import type { Features } from './features.ts';
import type { IssueRef } from './names.ts';

/** A query for this many issues costs one point. */
const ISSUES_PER_QUERY = 25;

export type Who = NonNullable<Account>;
export type Nodes<Node> = { nodes: (Node | null)[] | null };
type Actor = { __typename: string; login: string } | null;

export interface NamedNode {
  number: number;
  repository: { nameWithOwner: string };
}

export interface TextNode extends NamedNode {
  title: string;
  body: string;
  createdAt: string;
  updatedAt: string;
  author: Actor;
  editor: Actor;
  lastEditedAt: string | null;
  userContentEdits: Nodes<{ editedAt: string; editor: Actor }> | null;
  timelineItems: Nodes<TimelineNode> & { pageInfo: { hasPreviousPage: boolean } };
}

export interface IssueNode extends TextNode {
  repository: { nameWithOwner: string; isPrivate: boolean };
  url: string;
  state: 'OPEN' | 'CLOSED';
  stateReason: string | null;
  labels: Nodes<{ name: string }> | null;
  blockedBy?: Nodes<NamedNode & { state: IssueNode['state'] }>;
  issueDependenciesSummary?: { blockedBy: number };
}

export type TimelineNode = { actor: Actor; createdAt: string } & (
  | { __typename: 'LabeledEvent' | 'UnlabeledEvent'; label: { name: string } }
  | { __typename: 'ClosedEvent' | 'ReopenedEvent' }
  | { __typename: 'RenamedTitleEvent'; currentTitle: string }
  | {
      __typename: 'ProjectV2ItemStatusChangedEvent';
      status: string;
      wasAutomated: boolean;
      project: { id: string } | null;
    }
);

const DEED = 'actor { __typename login } createdAt';

/** Defines `...text`. Asking for status events takes the scope for projects. */
export function textFragment(withStatus = false): string {
  const statusType = withStatus ? 'PROJECT_V2_ITEM_STATUS_CHANGED_EVENT' : '';
  const status = `... on ProjectV2ItemStatusChangedEvent { ${DEED} status wasAutomated project { id } }`;
  return `
    fragment text on Issue {
      number repository { nameWithOwner } title body createdAt updatedAt lastEditedAt
      author { __typename login } editor { __typename login }
      userContentEdits(first: 100) { nodes { editedAt editor { __typename login } } }
      timelineItems(last: 100, itemTypes: [
        LABELED_EVENT UNLABELED_EVENT CLOSED_EVENT REOPENED_EVENT RENAMED_TITLE_EVENT ${statusType}
      ]) {
        pageInfo { hasPreviousPage }
        nodes {
          __typename
          ... on LabeledEvent { ${DEED} label { name } }
          ... on UnlabeledEvent { ${DEED} label { name } }
          ... on ClosedEvent { ${DEED} }
          ... on ReopenedEvent { ${DEED} }
          ... on RenamedTitleEvent { ${DEED} currentTitle }
          ${withStatus ? status : ''}
        }
      }
    }`;
}

/** Defines `...issue`. */
export function issueFragment({ dependencies, statusEvents }: Features): string {
  const blockers = `
    issueDependenciesSummary { blockedBy }
    blockedBy(first: 50) { nodes { number state repository { nameWithOwner } } }`;
  return `
    fragment issue on Issue {
      ...text url state stateReason repository { isPrivate } labels(first: 100) { nodes { name } }
      ${dependencies ? blockers : ''}
    }
    ${textFragment(statusEvents)}`;
}

/** Whether an error is about something that an issue links to, and that the token may not see. */
export function isOutOfSight({ type, path = [] }: GraphqlError): boolean {
  return type === 'FORBIDDEN' && ['blockedBy', 'parent', 'project', 'content'].some((field) => path.includes(field));
}

export function nodesIn<Node>(connection: Nodes<Node> | null | undefined): Node[] {
  return (connection?.nodes ?? []).filter((node) => node !== null);
}

export function refIn({ repository, number }: NamedNode): IssueRef {
  return { repo: repository.nameWithOwner.toLowerCase(), number };
}

export function closedOf({ state, stateReason }: IssueNode): Issue['closed'] {
  if (state === 'OPEN') return null;
  return stateReason === 'NOT_PLANNED' || stateReason === 'DUPLICATE' ? 'canceled' : 'done';
}

/** As REST would give it. Without its suffix, an app's name could be a person's. */
export function accountOf(actor: Actor): Who | null {
  if (!actor) return null;
  const { __typename: type, login } = actor;
  return { type, login: type === 'Bot' ? login.replace(/(\[bot\])?$/, '[bot]') : login };
}

function eventOf(node: TimelineNode): IssueEvent<Who> | [] {
  const deed = { by: accountOf(node.actor), at: Date.parse(node.createdAt) };
  switch (node.__typename) {
    case 'LabeledEvent':
      return { ...deed, kind: 'labeled', label: node.label.name };
    case 'UnlabeledEvent':
      return { ...deed, kind: 'unlabeled', label: node.label.name };
    case 'ClosedEvent':
      return { ...deed, kind: 'closed' };
    case 'ReopenedEvent':
      return { ...deed, kind: 'reopened' };
    case 'RenamedTitleEvent':
      return { ...deed, kind: 'edited' };
    case 'ProjectV2ItemStatusChangedEvent':
      return [];
  }
}

export function historyOf(node: TextNode): History<Who> {
  const timeline = nodesIn(node.timelineItems);
  const edits = nodesIn(node.userContentEdits);
  if (node.lastEditedAt) edits.push({ editor: node.editor, editedAt: node.lastEditedAt });

  // Enough events push a change of title out of sight. It can have been the author's, as late as the first in sight.
  const [first] = timeline;
  if (first && node.timelineItems.pageInfo.hasPreviousPage)
    edits.push({ editor: node.author, editedAt: first.createdAt });
  const rename = timeline.findLast((each) => each.__typename === 'RenamedTitleEvent');
  if (rename && rename.currentTitle !== node.title) edits.push({ editor: node.author, editedAt: node.updatedAt });

  const events = [
    ...timeline.flatMap(eventOf),
    ...edits.map(({ editor, editedAt }) => ({
      kind: 'edited' as const,
      by: accountOf(editor),
      at: Date.parse(editedAt),
    })),
  ];
  return {
    author: accountOf(node.author),
    createdAt: Date.parse(node.createdAt),
    events: events.sort((a, b) => a.at - b.at),
  };
}

export function inBatches<Item>(items: readonly Item[]): Item[][] {
  const count = Math.ceil(items.length / ISSUES_PER_QUERY);
  return Array.from({ length: count }, (_, at) => items.slice(at * ISSUES_PER_QUERY, (at + 1) * ISSUES_PER_QUERY));
}
