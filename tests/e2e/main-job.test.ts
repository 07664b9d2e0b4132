import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, it } from 'vitest';
import { packageFile } from '../../support/package-files.ts';
import { hasDocker } from '../support/docker.ts';
import { createRepository, git } from '../support/repository.ts';
import { until } from '../support/until.ts';
import { bash, call, finish, newsIn, write } from './support/model.ts';
import { linearAndGitHub } from './support/sites.ts';
import { MODEL_KEY, startWorld } from './support/world.ts';

/** The published source of @fastify/error, with its own tests. */
function publishedPackage() {
  const root = packageFile('node_modules/@fastify/error');
  const files = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [relative(root, path), readFileSync(path)]));
}

const NEW_TEST = `const test = require('node:test')
const createError = require('..')

test('isFastifyError knows its own errors', (t) => {
  t.assert.ok(createError.isFastifyError(createError('CODE', 'message')()))
  t.assert.ok(!createError.isFastifyError(new Error('message')))
})
`;

describe.skipIf(!hasDocker)('the main job', () => {
  it('takes a Linear issue to a verified GitHub pull request, and to done', async () => {
    const world = await startWorld({
      site: linearAndGitHub,
      repository: createRepository(publishedPackage()),
      repo: { checks: ['node --test'] },
      settings: { sandbox: { kind: 'docker' }, models: { default: { api: 'responses' } } },
      script: [
        bash('id -u; ls /.dockerenv; env; cat .git/config /proc/*/environ 2>/dev/null'),
        write('test/is-error.test.js', NEW_TEST),
        bash(`echo "module.exports.isFastifyError = (error) => error.name === 'FastifyError'" >> index.js`),
        // This breaks the package's own tests, and the agent does not notice.
        call('edit', { path: 'index.js', old: 'code = code.toUpperCase()', new: 'code = code.toLowerCase()' }),
        finish('Added it.'),
        call('edit', { path: 'index.js', old: 'code.toLowerCase()', new: 'code.toUpperCase()' }),
        finish('Added `isFastifyError`.', { title: 'Add isFastifyError' }),
      ],
    });
    const { github, linear, model, repository } = world;
    const issue = await world.file({ title: 'Tell our errors from others', description: 'Export `isFastifyError`.' });
    await world.move(issue, 'Ready');

    const task = await world.reaches(issue, 'review');
    await world.inColumn(issue, 'In Review');
    expect(linear.issue(issue).moves).toEqual(['Todo', 'In Progress', 'In Review']);

    expect(newsIn(model.requests[0])).toContain('Export `isFastifyError`.');
    expect(model.requests[0].apiKey).toBe(MODEL_KEY);
    const seenInside = newsIn(model.requests[1]);
    expect(seenInside).toMatch(/^[1-9]\d*\n\/\.dockerenv/);
    for (const secret of [MODEL_KEY, github.token, linear.apiKey, '[redacted]'])
      expect(seenInside).not.toContain(secret);
    expect(newsIn(model.requests[5])).toMatch(/They failed:.*\$ node --test.*Exit status 1/s);

    const head = repository.head(task.branch);
    const [pull, ...others] = github.pulls();
    expect(others).toEqual([]);
    expect(task).toMatchObject({
      branch: 'drover/eng-1-tell-our-errors-from-others',
      pull_request: { state: 'open', head_sha: head },
      verification: 'passed',
    });
    expect(pull).toMatchObject({ title: 'Add isFastifyError', draft: false, base: 'main', headSha: head });
    expect(pull.body).toMatch(
      new RegExp(
        `Added \`isFastifyError\`.*\\[ENG-1\\]\\(http.*${head}.*\`node --test\` \\| ✅ passed \\| [\\d.]+ s.*Cost: \\$0\\.0`,
        's',
      ),
    );
    expect(git(repository.path, 'log', '--format=%s', `main..${head}`)).toBe('Add isFastifyError');
    expect(git(repository.path, 'diff', '--name-only', 'main', head)).toBe('index.js\ntest/is-error.test.js');
    expect(linear.issue(issue).links).toMatchObject([{ url: task.pull_request.url }]);

    github.merge(pull.number, { deleteBranch: true });
    await world.inColumn(issue, 'Done');
    await until(async () => (await world.statuses(issue))[0].includes('Drover: Done'));
    expect(await world.task(issue)).toMatchObject({ phase: 'done', pull_request: { state: 'merged' } });
    expect(await world.statuses(issue)).toHaveLength(1);
    expect(await world.notices(issue)).toEqual([expect.stringContaining('Ready for review')]);
    expect(repository.read('main', 'index.js')).toContain('isFastifyError');
    expect(model.requests).toHaveLength(7);
  });
});
