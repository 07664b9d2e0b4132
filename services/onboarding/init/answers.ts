import type { Columns } from '../../../core/issue.ts';

/** What the command line has settled, and is therefore not asked. */
export interface Given {
  workflow: string;
  dataDir?: string;
  force?: boolean;
  tracker?: BoardAnswers['kind'];
  team?: string;
  ready?: string;
  createColumns?: boolean;
  endpoint?: string;
  repo?: string;
  base?: string;
  image?: string;
  setup?: string[];
  check?: string[];
  model?: string;
}

export interface RepoAnswers {
  url: string;
  base: string | null;
  image: string | null;
  setup: string[];
  setupInputs: string[] | null;
  checks: string[];
}

export type BoardAnswers =
  | { kind: 'local'; columns: Columns }
  | { kind: 'github'; repo: string; endpoint?: string; columns: Columns }
  | { kind: 'linear'; team: string; endpoint?: string; columns: Columns };
