import { Misconfiguration } from '../../../core/errors.ts';
import { isRejection } from '../../github/failures.ts';
import type { GitHubApi, GraphqlError } from '../../github/github-api.ts';
import { PROJECT_ADVICE } from './advice.ts';
import type { Features } from './features.ts';
import {
  type IssueNode,
  inBatches,
  isOutOfSight,
  issueFragment,
  type NamedNode,
  type Nodes,
  nodesIn,
  refIn,
} from './issue-nodes.ts';
import { idOf } from './names.ts';
import { Pace, RATE_LIMIT, type RateLimit } from './pace.ts';

/** The column of an item whose Status is not set, as GitHub calls it. */
export const NO_STATUS = 'No Status';

export interface Layout {
  id: string;
  viewerCanUpdate: boolean;
  field: { id: string; options: { id: string; name: string }[] };
}

interface ItemNode<Content> {
  id: string;
  updatedAt: string;
  status: { name?: string; updatedAt?: string } | null;
  /** Empty for a draft or a pull request, and null for what the token may not see. */
  content: Content | Record<string, never> | null;
}

type Stamped = NamedNode & { updatedAt: string };
type DetailNode = ItemNode<IssueNode> & {
  isArchived: boolean;
  project: { id: string } | null;
  priority: { name?: string } | null;
};

/** An issue on the project, as a scan sees it. */
export interface Item {
  itemId: string;
  issueId: string;
  status: string;
  /** When its status was set, and when the item or its issue last changed. */
  statusAt: number;
  updatedAt: number;
}

export interface ItemDetail extends Item {
  priority: string;
  node: IssueNode;
}

const STATUS = `status: fieldValueByName(name: "Status") { ... on ProjectV2ItemFieldSingleSelectValue { name updatedAt } }`;

const LAYOUT = `
  query Project($owner: String!, $number: Int!) {
    repositoryOwner(login: $owner) {
      ... on ProjectV2Owner {
        projectV2(number: $number) {
          id viewerCanUpdate
          field(name: "Status") { ... on ProjectV2SingleSelectField { id options { id name } } }
        }
      }
    }
  }`;

const SCAN = `
  query Scan($id: ID!, $after: String) {
    ${RATE_LIMIT}
    node(id: $id) {
      ... on ProjectV2 {
        items(first: 100, after: $after) {
          pageInfo { hasNextPage endCursor }
          nodes { id updatedAt ${STATUS} content { ... on Issue { number updatedAt repository { nameWithOwner } } } }
        }
      }
    }
  }`;

const DETAILS = `
  query Items($ids: [ID!]!) {
    ${RATE_LIMIT}
    nodes(ids: $ids) {
      ... on ProjectV2Item {
        id updatedAt isArchived project { id } ${STATUS} content { ...issue }
        priority: fieldValueByName(name: "Priority") { ... on ProjectV2ItemFieldSingleSelectValue { name } }
      }
    }
  }`;

const SET_STATUS = `
  mutation SetStatus($input: UpdateProjectV2ItemFieldValueInput!) {
    updateProjectV2ItemFieldValue(input: $input) { clientMutationId }
  }`;

const ADD_ITEM = `
  mutation AddItem($input: AddProjectV2ItemByIdInput!) { addProjectV2ItemById(input: $input) { item { id } } }`;

const isMissing = (error: GraphqlError) => error.type === 'NOT_FOUND';

function isIssue<Content extends Stamped>(content: ItemNode<Content>['content']): content is Content {
  return content?.number !== undefined;
}

function itemOf({ id, updatedAt, status, content }: ItemNode<Stamped>): Item | null {
  if (!isIssue(content)) return null;
  const statusAt = Date.parse(status?.updatedAt ?? updatedAt);
  return {
    itemId: id,
    issueId: idOf(refIn(content)),
    status: status?.name ?? NO_STATUS,
    statusAt,
    updatedAt: Math.max(statusAt, Date.parse(updatedAt), Date.parse(content.updatedAt)),
  };
}

/** One project's GraphQL. What it reads counts against its `pace`. */
export class Project {
  readonly pace = new Pace();
  readonly #api: GitHubApi;
  readonly #address: { owner: string; number: number };
  #id: string | undefined;

  constructor(api: GitHubApi, { owner, number }: { owner: string; number: number }) {
    this.#api = api;
    this.#address = { owner, number };
  }

  get name(): string {
    return `project ${this.#address.number} of ${this.#address.owner}`;
  }

  /** Never from memory, since editing one option of a field can give them all new ids. */
  async layout(): Promise<Layout> {
    type Answer = {
      repositoryOwner: {
        projectV2?: (Omit<Layout, 'field'> & { field: Partial<Layout['field']> | null }) | null;
      } | null;
    };
    const answer = await this.#api.graphql<Answer>(LAYOUT, this.#address, isMissing).catch((error: unknown) => {
      if (!isRejection(error, 403)) throw error;
      throw new Misconfiguration(`GitHub keeps this token out of ${this.name}: ${error.reason}`, PROJECT_ADVICE.token);
    });
    const project = answer.repositoryOwner?.projectV2;
    if (!project) {
      throw new Misconfiguration(
        `GitHub has no ${this.name} that this token can see.`,
        `Check \`owner\`, \`number\` and \`api_url\` under \`tracker.provider\`. ${PROJECT_ADVICE.token}`,
      );
    }
    const { id, options } = project.field ?? {};
    if (!id || !options) {
      throw new Misconfiguration(
        `The ${this.name} has no field "Status".`,
        'Give it a single-select field of that name.',
      );
    }
    this.#id = project.id;
    return { ...project, field: { id, options } };
  }

  async id(): Promise<string> {
    return this.#id ?? (await this.layout()).id;
  }

  /** Every issue on the project. Drafts, pull requests and what the token may not see are passed over. */
  async scan(): Promise<Item[]> {
    type Page = Nodes<ItemNode<Stamped>> & { pageInfo: { hasNextPage: boolean; endCursor: string | null } };
    const items: Item[] = [];
    for (let after: string | null = null; ; ) {
      const variables: object = { id: await this.id(), after };
      const { node } = await this.#read<{ node: { items: Page } }>(SCAN, variables, isOutOfSight);
      items.push(...nodesIn(node.items).flatMap((each) => itemOf(each) ?? []));
      if (!node.items.pageInfo.hasNextPage) return items;
      after = node.items.pageInfo.endCursor;
    }
  }

  /** Leaves out those that were removed or archived, and those of other projects. */
  async details(itemIds: readonly string[], features: Features): Promise<ItemDetail[]> {
    const details: ItemDetail[] = [];
    const query = DETAILS + issueFragment(features);
    for (const ids of inBatches(itemIds)) {
      const answer = await this.#read<Nodes<DetailNode>>(
        query,
        { ids },
        (error) => isMissing(error) || isOutOfSight(error),
      );
      const id = await this.id();
      for (const each of nodesIn(answer).filter(({ isArchived, project }) => !isArchived && project?.id === id)) {
        const item = itemOf(each);
        if (item && isIssue(each.content))
          details.push({ ...item, priority: each.priority?.name ?? '', node: each.content });
      }
    }
    return details;
  }

  async setStatus({ id, field }: Layout, itemId: string, optionId: string): Promise<void> {
    const input = { projectId: id, itemId, fieldId: field.id, value: { singleSelectOptionId: optionId } };
    await this.#api.graphql(SET_STATUS, { input });
  }

  /** Returns the id of the issue's item, which it may have had already. */
  async ensureItem(contentId: string): Promise<string> {
    const input = { projectId: await this.id(), contentId };
    type Answer = { addProjectV2ItemById: { item: { id: string } } };
    return (await this.#api.graphql<Answer>(ADD_ITEM, { input })).addProjectV2ItemById.item.id;
  }

  async #read<Answer>(query: string, variables: object, tolerated: (error: GraphqlError) => boolean): Promise<Answer> {
    const answer = await this.#api.graphql<Answer & { rateLimit: RateLimit | null }>(
      query,
      { ...variables },
      tolerated,
    );
    this.pace.charge(answer.rateLimit, Date.now() + this.#api.clockLead);
    return answer;
  }
}
