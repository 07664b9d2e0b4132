import { describe } from 'vitest';
import { boardContract } from './contract.ts';
import { githubDriver } from './github-drivers.ts';

describe.each(['github', 'github_project'])('%s', (kind) => boardContract(() => githubDriver(kind)));
