import { expect, it } from 'vitest';
import { submoduleRemote } from '../../../adapters/git/submodules.ts';

const WEB = 'https://git.example/acme/app.git';
const SSH = 'git@git.example:acme/app.git';

it.each([
  [WEB, '../lib.git', 'https://git.example/acme/lib.git', true],
  [WEB, '../../other/lib', 'https://git.example/other/lib', true],
  [WEB, 'git@GIT.example:acme/lib.git', 'https://git.example/acme/lib.git', true],
  [WEB, 'ssh://git@git.example:2222/acme/lib.git', 'https://git.example/acme/lib.git', true],
  [WEB, 'https://me:secret@git.example/acme/lib', 'https://git.example/acme/lib', true],
  [WEB, 'http://git.example/acme/lib', 'http://git.example/acme/lib', false],
  [WEB, 'https://git.example:8443/acme/lib', 'https://git.example:8443/acme/lib', false],
  [WEB, 'https://git.example@other.example/lib', 'https://other.example/lib', false],
  [WEB, 'https://git.example.other.example/lib', 'https://git.example.other.example/lib', false],
  [WEB, 'git@other.example:lib', 'git@other.example:lib', false],
  [SSH, '../lib.git', 'git@git.example:acme/lib.git', false],
  [SSH, 'https://git.example/acme/lib', 'git@git.example:acme/lib', false],
  ['ssh://git@git.example:2222/acme/app', './lib', 'ssh://git@git.example:2222/acme/app/lib', false],
  ['/srv/app.git', '../lib.git', '/srv/lib.git', false],
  ['file:///srv/app.git', '/srv/lib.git', '/srv/lib.git', false],
])('from %s, %s is %s, with the login: %s', async (url, written, expected, hasLogin) => {
  const remote = submoduleRemote({ url, login: async () => 'login' }, written);
  expect([remote.url, await remote.login()]).toEqual([expected, hasLogin ? 'login' : null]);
});

it.each([
  [WEB, '/srv/lib.git', /own machine/],
  [SSH, 'file:///srv/lib.git', /own machine/],
  [WEB, '../../../other.example/lib', /climbs out/],
  [WEB, 'https://git.example/lib%0ahost=other', /control character/],
  ...[
    'ext::true',
    'fd::1',
    'helper://host/lib',
    '--upload-pack=true',
    'ssh://-oProxyCommand=true/lib',
    '-o@host:lib',
    'lib',
  ].map((written) => ['/srv/app.git', written, /not one for HTTPS/]),
])('from %s, %s is refused', (url, written, message) => {
  expect(() => submoduleRemote({ url, login: async () => null }, written)).toThrow(message);
});
