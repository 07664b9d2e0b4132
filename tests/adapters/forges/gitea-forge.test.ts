import { describe } from 'vitest';
import { hasGitea, useGitea } from '../../support/gitea.ts';
import { forgeContract } from './contract.ts';
import { giteaWorld } from './gitea-world.ts';

describe.skipIf(!hasGitea)('on a real Gitea', () => {
  const gitea = useGitea();

  forgeContract('The Gitea forge', () => giteaWorld(gitea));
});
