import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import {
  LFS_ATTRIBUTES,
  lfsPath,
  oidOf,
  pointerTo,
  serveGitHost,
  setSubmodule,
  storeInLfs,
} from '../../adapters/git/git-host.ts';
import { LOGIN } from '../../adapters/git/http-remote.ts';
import { createKey } from '../../adapters/git/keys.ts';
import { hasDocker } from '../../support/docker.ts';
import { hasPrograms } from '../../support/programs.ts';
import { createRepository, git } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { hasSsh, startSshd } from '../../support/sshd.ts';
import { bash, deliver, finish, together, write } from '../support/model.ts';
import { boardPolls } from '../support/polls.ts';
import { linearAndGitHub } from '../support/sites.ts';
import { createWorld, startWorld } from '../support/world.ts';
import { byTitle, newsFor, noticesOnce, setPreReceiveHook, settles } from './support.ts';

it.skipIf(!hasDocker || !hasPrograms('git-lfs'))(
  'whole-clone: an LFS file and a private submodule are there, or the run names which is not',
  async () => {
    const [app, lib] = [
      createRepository({ ...LFS_ATTRIBUTES, 'logo.bin': pointerTo('Logo') }),
      createRepository({ version: '1' }),
    ];
    const served = { app };
    const host = await serveGitHost(served);
    setSubmodule(app, 'lib', '../lib.git', lib.head('main'));
    const next = lib.commit('main', { version: '2' });
    const world = await startWorld({
      repository: app,
      repo: {
        url: host.urlOf('app').replace('//', `//${LOGIN.username}:${encodeURIComponent(LOGIN.password)}@`),
        setup: 'git submodule update --init && cp logo.bin lib/built',
        checks: ['test "$(cat logo.bin new.bin lib/version)" = LogoNew2'],
      },
      settings: { sandbox: { kind: 'docker' } },
      script: [
        bash('cat logo.bin lib/version; git status --porcelain; grep -rl s3cret .git ~ || echo " and no key"'),
        together(bash('printf New >new.bin; printf 2 >lib/version'), finish()),
        together(bash('git -C lib commit -qam Mine; git add lib'), finish()),
        together(bash('git -C lib checkout -q origin/main; git add lib'), finish()),
      ],
    });
    const issue = await world.ready();
    expect(await settles(world, issue, 'waiting')).toMatchObject({ reason_code: 'clone_failed' });
    storeInLfs(app, 'Logo');
    await world.comment(issue, '@drover retry');
    await settles(world, issue, 'waiting', 2);
    expect(await noticesOnce(world, issue, 2)).toEqual([
      expect.stringMatching(/LFS files cannot be had.*logo\.bin/),
      expect.stringContaining('The submodule lib cannot be fetched'),
    ]);
    expect(world.model.requests).toEqual([]);

    served.lib = lib;
    await world.comment(issue, '@drover retry');
    const { branch, verification } = await settles(world, issue, 'review', 3);
    expect(newsFor(world).slice(1)).toEqual([
      expect.stringContaining('Logo1 and no key'),
      expect.stringMatching(/inside a submodule cannot be saved or delivered\. lib: .*or delivered\.\n\nlib\n/s),
      expect.stringMatching(/submodule lib cannot be fetched.*has no commit/),
    ]);
    expect([verification, git(app.path, 'rev-parse', `${branch}:lib`)]).toEqual(['passed', next]);
    expect(app.read(branch, 'new.bin')).toBe(pointerTo('New').trim());
    expect(readFileSync(lfsPath(app, oidOf('New')), 'utf8')).toBe('New');
  },
);

it.skipIf(!hasSsh)("over SSH, works on one package of a monorepo's own base, and signs every commit", async () => {
  const [sshd, key, marker] = [await startSshd(), createKey(), join(scratchDir(), 'ran')];
  const repository = createRepository();
  repository.commit('develop', { 'apps/api/check.sh': 'test -f ./*.txt', 'apps/web/check.sh': 'false' });
  const hostile = `--upload-pack=$(touch ${marker}) \`touch ${marker}\`; '"`;
  const path = `apps/api/${hostile.replaceAll('/', '_')}\n.txt`;
  const repos = ['web', 'api'].map((name) => ({
    url: sshd.urlOf(repository.path),
    base: 'develop',
    labels: [name],
    checks: [`cd apps/${name} && sh check.sh`],
  }));
  const world = await createWorld({
    repository,
    env: { ...sshd.env, SIGNING_KEY: key.text },
    settings: { repos, delivery: { signing_key: '$SIGNING_KEY' } },
    script: [together(write(path, 'New'), finish(hostile, { title: hostile })), deliver],
  });
  const withPublicKey = world.start({ role: 'worker', env: { SIGNING_KEY: key.publicKey } });
  await expect(withPublicKey).rejects.toThrow('delivery.signing_key is not an SSH private key');
  await world.start();
  const issue = await world.ready({ title: hostile });
  await world.inColumn(issue, 'Needs Input');
  await world.edit(issue, { labels: ['api'] });
  await world.move(issue, 'Ready');
  await settles(world, issue, 'waiting');
  expect(await noticesOnce(world, issue, 2)).toEqual([
    expect.stringMatching(/match no repository.*these labels: web, api/s),
    expect.stringContaining("SSH does not trust the server's host key"),
  ]);

  sshd.trustHost();
  await world.comment(issue, '@drover retry');
  expect(await settles(world, issue, 'review', 2)).toMatchObject({ verification: 'passed' });
  await world.review(issue, { verdict: 'request_changes', body: 'Once more.' });
  expect(await settles(world, issue, 'review', 3)).toMatchObject({ verification: 'passed' });
  repository.commit('develop', { 'meanwhile.txt': '' });
  await world.move(issue, 'Merging');
  await world.reaches(issue, 'done');
  const log = [
    '-c',
    `gpg.ssh.allowedSignersFile=${key.signers}`,
    'log',
    '--format=%G? %s',
    '--author=Drover',
    'develop',
  ];
  const commits = git(repository.path, ...log).split('\n');
  expect([commits.map((line) => line[0]).join(''), commits.at(-1)]).toEqual(['GGG', `G ${hostile}`]);
  expect(repository.read('develop', path)).toBe('New');
  expect([repository.files('main'), existsSync(marker)]).toEqual([['README.md'], false]);
});

it('no-permission, signing: start-up warns, and a refused push is tried once and says what to grant or set', async () => {
  const world = await createWorld({
    site: linearAndGitHub,
    settings: { permissions: { paths: { '.github/workflows/**': 'allow' } } },
    script: byTitle({ CI: [together(write('.github/workflows/ci.yml', 'on: push\n'), finish())], Code: [deliver] }),
  });
  world.github.protect({ signatures: { main: 'ruleset' } });
  const pushes = join(scratchDir(), 'pushes');
  setPreReceiveHook(
    world.repository,
    `read -r _ new _; echo >>${pushes}
    if git ls-tree -r "$new" | grep -q workflows; then
      echo 'refusing to allow a GitHub App to create or update workflow'
    else echo 'Commits must have verified signatures.'; fi
    exit 1`,
  );
  expect((await world.start()).stdout).toMatch(/only signed commits.*delivery\.signing_key/);

  const issues = [await world.ready({ title: 'CI' }), await world.ready({ title: 'Code' })];
  for (const issue of issues)
    expect(await settles(world, issue, 'waiting')).toMatchObject({ reason_code: 'push_failed' });
  await boardPolls(world);
  expect(await Promise.all(issues.map(world.notices))).toEqual([
    [expect.stringContaining('`workflows` permission')],
    [expect.stringContaining('`delivery.signing_key`')],
  ]);
  expect([readFileSync(pushes, 'utf8'), world.model.requests.length]).toEqual(['\n\n', 2]);
});
