import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { HostGit } from '../../../adapters/git/host-git.ts';
import { Outage, Refusal } from '../../../core/errors.ts';
import { hasPrograms } from '../../support/programs.ts';
import { createRepository } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { hasSsh, startSshd } from '../../support/sshd.ts';
import { collect, failureOf, mirrorOf, setUserSettings, setVariables, writeScript } from './fixtures.ts';
import { LFS_ATTRIBUTES, lfsPath, oidOf, pointerTo, serveGitHost, storeInLfs } from './git-host.ts';
import { LOGIN } from './http-remote.ts';

const fileOf = (path, content) => ({ path, oid: oidOf(content), size: content.length });

describe.skipIf(!hasPrograms('git-lfs'))('LFS', () => {
  it.each(['HTTP', 'a folder'])('is fetched and pushed over %s, whatever .lfsconfig says', async (way) => {
    setUserSettings({ 'lfs.fetchExclude': '*' });
    const repository = createRepository();
    const [host, elsewhere] = [await serveGitHost({ app: repository }), await serveGitHost({})];
    const ran = join(scratchDir(), 'ran');
    repository.commit('main', {
      ...LFS_ATTRIBUTES,
      '.lfsconfig': `[lfs]\nurl = ${elsewhere.urlOf('app')}\nstandalonetransferagent = x\n[lfs "customtransfer.x"]\npath = touch\nargs = ${ran}\n`,
      'deep/a b.bin': storeInLfs(repository, 'Real'),
      'lost.bin': pointerTo('Lost'),
      'example.txt': pointerTo('Only an example'),
      'whole.bin': 'Committed whole',
    });
    const mirror = mirrorOf(way === 'HTTP' ? host.urlOf('app') : repository.path, { login: LOGIN });
    const files = await mirror.lfs.filesIn((await mirror.fetch(['main']))[0]);
    expect(files).toEqual([fileOf('deep/a b.bin', 'Real'), fileOf('lost.bin', 'Lost')]);

    const error = await failureOf(mirror.lfs.fetch(files));
    expect(error).toBeInstanceOf(Refusal);
    expect(error.message).toMatch(/cannot be had from \S+ lost\.bin\.$/);
    await mirror.lfs.fetch([files[0]]);
    expect(String(await collect(mirror.lfs.read(files[0])))).toBe('Real');

    await mirror.lfs.add(Buffer.from('New'));
    for (const _time of [1, 2]) await mirror.lfs.push([fileOf('new.bin', 'New')]);
    expect(readFileSync(lfsPath(repository, oidOf('New')), 'utf8')).toBe('New');
    expect([elsewhere.logins, existsSync(ran)]).toEqual([[], false]);
  });

  it.skipIf(!hasSsh)('is fetched with the login that the SSH server grants', async () => {
    const [sshd, repository] = [await startSshd(), createRepository()];
    const host = await serveGitHost({ app: repository });
    const grant = { href: `${host.urlOf('app')}/info/lfs`, header: { Authorization: host.authorization } };
    writeScript(join(sshd.bin, 'git-lfs-authenticate'), `echo '${JSON.stringify(grant)}'`);
    storeInLfs(repository, 'Real');
    setUserSettings();
    setVariables(sshd.env);
    sshd.trustHost();

    const [{ lfs }, file] = [mirrorOf(sshd.urlOf(repository.path)), fileOf('a.bin', 'Real')];
    await lfs.fetch([file]);
    expect(String(await collect(lfs.read(file)))).toBe('Real');
  });

  it('renews a login that is refused, gives up on one that stays so, and waits out an outage', async () => {
    setUserSettings();
    const repository = createRepository();
    storeInLfs(repository, 'Real');
    const host = await serveGitHost({ app: repository });
    const [url, files, stale] = [host.urlOf('app'), [fileOf('a.bin', 'Real')], { ...LOGIN, password: 'expired' }];
    expect(await failureOf(mirrorOf(url, { login: stale }).lfs.fetch(files))).toMatchObject({
      fix: expect.stringContaining('a valid token'),
    });

    const { lfs } = new HostGit({ dir: scratchDir() }).mirror({
      url,
      login: async (refused) => (refused ? LOGIN : stale),
    });
    host.lfsStatus = 503;
    await expect(lfs.fetch(files)).rejects.toBeInstanceOf(Outage);
    host.lfsStatus = null;
    await lfs.fetch(files);
    host.lfsStatus = 403;
    expect(await failureOf(lfs.push(files))).toMatchObject({
      message: expect.stringMatching(/not be uploaded.*a\.bin/),
    });
  });
});
