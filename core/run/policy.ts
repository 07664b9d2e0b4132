import { type FileChange, LINK_MODE, SUBMODULE_MODE } from '../ports/git.ts';
import type { Permissions, Verdict } from '../settings.ts';
import { aboveMatcher, matcher } from './globs.ts';
import { destinationsOf, folded, type Links, namesThrough } from './links.ts';
import type { ApprovalRequest } from './outcome.ts';
import { type Rule, type Ruling, STRICTNESS } from './permissions.ts';

/** What differs between the commit and each side of a merge, and what each side had changed since they forked. */
export interface MergeChanges {
  fromBranch: FileChange[];
  fromBase: FileChange[];
  onBranch: FileChange[];
  onBase: FileChange[];
}

/** The agent's own part of a merge: every file but those taken whole from the only side that changed them. */
export function ownChangesInMerge({ fromBranch, fromBase, onBranch, onBase }: MergeChanges): FileChange[] {
  const pathsOf = (changes: FileChange[]) => new Set(changes.map(({ path }) => path));
  const [unlikeBranch, unlikeBase, branchChanged, baseChanged] = [
    pathsOf(fromBranch),
    pathsOf(fromBase),
    pathsOf(onBranch),
    pathsOf(onBase),
  ];
  return [
    ...fromBranch.filter(({ path }) => unlikeBase.has(path) || branchChanged.has(path)),
    ...fromBase.filter(({ path }) => !unlikeBranch.has(path) && baseChanged.has(path)),
  ];
}

/** A place where the work adds something that is shaped like a key. `id` is the file's. */
export interface Suspect {
  path: string;
  id: string;
  line: number;
  kind: string;
}

interface Work {
  changes: readonly FileChange[];
  branch: string;
  tree: string;
  /** All in the tree, whether changed or not. */
  links: Links;
  suspects: readonly Suspect[];
}

export interface Judgement {
  denied: string[];
  /** What a person must approve, and has not. */
  requests: ApprovalRequest[];
  /** One for each rule and result, with the first thing that it applied to. */
  rulings: Ruling[];
}

/** One rule, applied to one part of the work. */
type Finding = Rule & { verdict: Verdict; request: ApprovalRequest };

/** An approval binds content: a path's grant names its new blob, and a push's grant names the whole tree. */
export function judge(work: Work, permissions: Permissions, grants: readonly string[]): Judgement {
  const request = { action: 'push', subject: work.branch, grant: `push ${work.tree}` } as const;
  const findings: Finding[] = [
    ...pathFindings(work, permissions.paths),
    ...work.suspects.map(secretFinding),
    ...(permissions.push === 'ask' ? [{ key: 'push', pattern: 'ask', verdict: 'ask', request } as const] : []),
  ];
  const granted = new Set(grants);
  const resultOf = ({ verdict, request }: Finding): Ruling['result'] =>
    verdict === 'ask' ? (granted.has(request.grant) ? 'approved' : 'asked') : verdict === 'deny' ? 'denied' : 'allowed';
  const requestsThatAre = (result: Ruling['result']) =>
    firstOfEach(
      findings.flatMap((each) => (resultOf(each) === result ? each.request : [])),
      ({ grant }) => grant,
    );
  const rulings = findings.map((each) => ({
    key: each.key,
    pattern: each.pattern,
    result: resultOf(each),
    subject: each.request.subject,
  }));
  return {
    denied: requestsThatAre('denied').map(({ subject }) => subject),
    requests: requestsThatAre('asked'),
    rulings: firstOfEach(rulings, ({ key, pattern, result }) => `${key} ${result} ${pattern}`),
  };
}

function pathFindings({ changes, links }: Work, paths: Permissions['paths']): Finding[] {
  const destinations = destinationsOf(links);
  const namesOf = namesThrough(destinations);
  const rules = Object.entries(paths).map(([pattern, verdict]) => {
    return { pattern, verdict, covers: matcher([folded(pattern)]), isAbove: aboveMatcher(folded(pattern)) };
  });
  return changes.flatMap((change): Finding[] => {
    const { path, before, content } = change;
    const destination = destinations.get(path);
    const names = [...namesOf(path), ...(typeof destination === 'string' ? [destination] : [])].map(folded);
    // What stands in for a folder decides all that is under it.
    const isFolder = [before, content].some((each) => each?.mode === LINK_MODE || each?.mode === SUBMODULE_MODE);
    const matches = rules.filter(({ covers, isAbove }) =>
      names.some((name) => covers(name) || (isFolder && isAbove(name))),
    );
    const strictest = Math.max(...matches.map(({ verdict }) => STRICTNESS[verdict]));

    const request = requestFor(change, destination === null ? `${path} (a link that leaves the repository)` : path);
    return [
      ...matches.flatMap(({ pattern, verdict }): Finding[] =>
        STRICTNESS[verdict] === strictest ? [{ key: 'paths', pattern, verdict, request }] : [],
      ),
      ...(destination === null ? [{ key: 'delivery', pattern: 'links', verdict: 'ask', request } as const] : []),
    ];
  });
}

function requestFor({ path, content }: FileChange, subject: string): ApprovalRequest {
  const action = content ? 'change' : 'delete';
  return { action, subject, grant: `${action} ${content?.mode ?? ''} ${content?.id ?? ''} ${path}` };
}

function secretFinding({ path, id, line, kind }: Suspect): Finding {
  const subject = `${path}:${line} (looks like a secret: ${kind})`;
  const request = { action: 'push', subject, grant: `secret ${id} ${line} ${path}` } as const;
  return { key: 'delivery', pattern: 'secrets', verdict: 'ask', request };
}

function firstOfEach<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] {
  const firsts = new Map<string, Item>();
  for (const item of items) if (!firsts.has(keyOf(item))) firsts.set(keyOf(item), item);
  return [...firsts.values()];
}
