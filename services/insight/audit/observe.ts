import { hasLabels } from '../../../core/issue.ts';
import { parseJsonObject } from '../../../core/json.ts';
import { dayOf, type Spend } from '../../../core/run/budget.ts';
import { entriesOf, isStep, type JournalEntry } from '../../../core/run/journal.ts';
import type { Rule } from '../../../core/run/permissions.ts';
import { partsOf } from '../../../core/run/shell-parts.ts';
import type { RepoSettings } from '../../../core/settings.ts';
import type { StoredRun } from '../stored-runs.ts';

export class Tally extends Map<string, number> {
  add(name: string): void {
    this.set(name, (this.get(name) ?? 0) + 1);
  }
}

export interface Refused {
  what: 'host' | Rule['key'];
  subject: string;
  /** The pattern that refused it, if one did. */
  rule: string | null;
  times: number;
  issues: string[];
}

export function ruleName({ key, pattern }: Rule): string {
  return `${key} ${pattern}`;
}

/** What agents did and tried, as the journals tell it. Uses are counted in steps. */
export class Observations {
  runs = 0;
  since = Infinity;
  mostSteps = 0;
  /** By who reached them. */
  readonly hosts = { agent: new Tally(), setup: new Tally(), checks: new Tally() };
  readonly tools = new Tally();
  /** The first word of each part of each shell command. */
  readonly programs = new Tally();
  readonly paths = new Tally();
  readonly models = new Tally();
  /** Variables that a tool call named. */
  readonly variables = new Tally();
  /** By `ruleName`: how often a rule applied. */
  readonly rules = new Tally();
  readonly refused = new Map<string, Refused>();
  readonly spendByIssue = new Map<string, Spend>();
  readonly spendByDay = new Map<string, Spend>();
  /** By entry of `repos`, from its latest run. */
  readonly setupHosts = new Map<RepoSettings, { at: number; hosts: string[] }>();
  readonly #repos: readonly RepoSettings[];

  constructor(repos: readonly RepoSettings[]) {
    this.#repos = repos;
  }

  add({ task, entries }: StoredRun): void {
    this.runs++;
    this.since = Math.min(this.since, entries[0]?.at ?? Infinity);
    this.mostSteps = Math.max(this.mostSteps, entries.filter(isStep).length);
    for (const entry of entries) this.#addEntry(entry, task.issue.identifier);

    const repo = repoOf(task, this.#repos);
    const prepared = entriesOf(entries, 'prepared').at(-1);
    if (repo && prepared && prepared.at >= (this.setupHosts.get(repo)?.at ?? 0)) {
      this.setupHosts.set(repo, { at: prepared.at, hosts: prepared.data.hosts });
    }
  }

  #addEntry({ type, data, at }: JournalEntry, issue: string): void {
    if (type === 'network') {
      for (const host of data.reached) this.hosts[data.by].add(host);
      for (const host of data.refused) this.#addRefusal({ what: 'host', subject: host, rule: null }, issue);
    } else if (type === 'ruling') {
      this.rules.add(ruleName(data));
      if (data.result === 'denied')
        this.#addRefusal({ what: data.key, subject: data.subject, rule: data.pattern }, issue);
    } else if (type === 'tool_call') {
      this.tools.add(data.name);
    } else if (type === 'committed') {
      for (const path of data.paths ?? []) this.paths.add(path);
    } else if (type === 'model_call') {
      this.models.add(data.model);
      const spend = { usd: data.usd ?? 0, tokens: data.usage.inputTokens + data.usage.outputTokens };
      addSpend(this.spendByIssue, issue, spend);
      addSpend(this.spendByDay, dayOf(at), spend);
      for (const call of data.message.toolCalls) this.#addCall(call.arguments);
    }
  }

  #addCall(json: string): void {
    const script = commandIn(json);
    const programs = (script === null ? [] : (partsOf(script) ?? [])).map(({ text }) => text.split(' ', 1)[0] ?? '');
    for (const program of new Set(programs)) this.programs.add(program);
    for (const name of new Set(json.match(/(?<=\$\{?|\benv(?:iron|\b)\W{1,4})[A-Za-z_]\w*/g))) this.variables.add(name);
  }

  #addRefusal(refusal: Omit<Refused, 'times' | 'issues'>, issue: string): void {
    const key = JSON.stringify(refusal);
    const { times = 0, issues = [] } = this.refused.get(key) ?? {};
    this.refused.set(key, { ...refusal, times: times + 1, issues: [...new Set([...issues, issue])] });
  }
}

/** A monorepo may be listed once for each package, each with a setup of its own. */
function repoOf({ issue, task }: StoredRun['task'], repos: readonly RepoSettings[]): RepoSettings | undefined {
  const listed = repos.filter(({ url }) => url === task?.work?.repoUrl);
  const claiming = listed.find(({ labels }) => labels.some((label) => hasLabels(issue, [label])));
  return claiming ?? listed.find(({ labels }) => labels.length === 0) ?? listed[0];
}

/** Every agent's shell tool has one of these arguments. */
function commandIn(json: string): string | null {
  const { command, cmd } = parseJsonObject(json) ?? {};
  return [command, cmd].find((value) => typeof value === 'string') ?? null;
}

function addSpend(accounts: Map<string, Spend>, name: string, { usd, tokens }: Spend): void {
  const sum = accounts.get(name) ?? { usd: 0, tokens: 0 };
  accounts.set(name, { usd: sum.usd + usd, tokens: sum.tokens + tokens });
}
