import { describe, it } from 'vitest';
import { hasDocker } from '../support/docker.ts';
import { builtInSite, linearAndGitHub } from './support/sites.ts';
import { wholeStory } from './whole-story.ts';

describe('the whole story', () => {
  it.skipIf(!hasDocker)('on Linear and GitHub, in containers', () => wholeStory(linearAndGitHub, 'docker'));
  it('on the built-in board and the local forge', () => wholeStory(builtInSite, 'host'));
});
