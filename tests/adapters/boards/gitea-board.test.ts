import { describe } from 'vitest';
import { hasGitea, useGitea } from '../../support/gitea.ts';
import { boardContract } from './contract.ts';
import { giteaDriver } from './gitea-driver.ts';

describe.skipIf(!hasGitea)('on a real Gitea', () => {
  const gitea = useGitea();

  describe('the Gitea board keeps the contract', () => boardContract(() => giteaDriver(gitea)));
});
