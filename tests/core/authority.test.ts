import { expect, test } from 'vitest';
import { authorityOf, widenings } from '../../core/authority.ts';
import { workflowWith } from './support/fixtures.ts';

const authority = ({ setupHosts = [], ...frontMatter }) => authorityOf(workflowWith(frontMatter).settings, setupHosts);
const permissions = (value) => ({ permissions: value });

test.each([
  [{}, permissions({ network: ['setup', 'example.com'] }), 'reach example.com'],
  [{}, { setupHosts: ['cdn.example'] }, 'reach cdn.example, as setup does'],
  [{}, permissions({ secrets: ['NPM_TOKEN'] }), 'hold the secret $NPM_TOKEN'],
  [{}, { sandbox: { env: { A: '$DEPLOY_KEY' } } }, 'hold the secret $DEPLOY_KEY'],
  [{}, { sandbox: { registries: [{ url: 'https://npm.example', token: '$T' }] } }, 'read the registry'],
  [{}, { mcp: { docs: { url: 'https://mcp.example/a?key=1' } } }, 'MCP server docs at https://mcp.example.'],
  [{}, { sandbox: { kind: 'host' } }, 'run outside any sandbox'],
  [{}, { budget: { day_usd: 101 } }, 'budget.day_usd went from 100 to 101'],
  [{}, permissions({ paths: { 'WORKFLOW.md': 'allow' } }), '"WORKFLOW.md" went from ask to allow'],
  [permissions({ push: 'ask' }), {}, 'push without approval'],
  [permissions({ people: ['ada'] }), {}, 'take work from any member'],
  [permissions({ tools: { bash: 'ask' } }), {}, '"bash" was ask, and is gone'],
  [permissions({ commands: { '*': 'ask' } }), permissions({ commands: { '*': 'ask', rm: 'allow' } }), 'new exception'],
  [
    permissions({ commands: { '*': 'deny', git: 'allow', 'git push': 'deny' } }),
    permissions({ commands: { '*': 'deny', git: 'allow' } }),
    '"git push" was deny, and is gone',
  ],
])('from %j to %j is wider, and the way back is not', (narrow, wide, expected) => {
  expect(widenings(authority(narrow), authority(wide))).toEqual([expect.stringContaining(expected)]);
  // A list of people may name an outsider, so it is never taken for less than all members.
  if (!narrow.permissions?.people) expect(widenings(authority(wide), authority(narrow))).toEqual([]);
});

test('what setup reaches does not count once the agent no longer gets it', () => {
  const closed = permissions({ network: [] });
  expect(widenings(authority(closed), authority({ ...closed, setupHosts: ['cdn.example'] }))).toEqual([]);
});
