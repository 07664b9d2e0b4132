import { expect, test } from 'vitest';
import { parseDestinations, policyEntry } from '../../../workers/gateway/destination.ts';
import { accessTo, isPublicAddress } from '../../../workers/gateway/policy.ts';

test.each([
  ['example.test:443', 'example.test'],
  ['EXAMPLE.test.:80', 'example.test'],
  ['example.test:8080', 'example.test:8080'],
  ['bücher.test:443', 'xn--bcher-kva.test'],
  ['0x7f.1:81', '127.0.0.1:81'],
  ['[0:0:0:0:0:0:0:1]:81', '[::1]:81'],
])('%s is spelled %s', (authority, entry) => {
  expect(parseDestinations(authority).map(policyEntry)).toEqual([entry]);
});

test.each(['', 'a.test:0', 'a.test:65536', 'b@a.test:80', 'a.test/b:80', '*.test:80', 'a`b.test:80', 'a..test:80'])(
  '"%s" names nothing',
  (authority) => expect(parseDestinations(authority)).toEqual([]),
);

test.each([
  ['a.test:443', 'a.test', 'any'],
  ['a.test:80', 'A.test', 'any'],
  ['a.test:22', 'a.test', 'none'],
  ['a.test:22', 'a.test:22', 'any'],
  ['a.test:443', 'a.test:22', 'none'],
  ['b.a.test:443', 'a.test', 'none'],
  ['c.b.a.test:443', '*.a.test', 'public'],
  ['b.a.test:22', '*.a.test', 'none'],
  ['a.test:443', '*.a.test', 'none'],
  ['nota.test:443', '*.a.test', 'none'],
  ['b.a.test.other.test:443', '*.a.test', 'none'],
])('%s under the entry %s may reach %s', (authority, entry, access) => {
  expect(accessTo(parseDestinations(authority)[0], { hosts: [entry], publicHosts: [] })).toBe(access);
});

test('an exact entry outranks the broader ones', () => {
  const policy = { hosts: ['*.test', 'a.test'], publicHosts: 'any' };
  expect(accessTo({ host: 'a.test', port: 443 }, policy)).toBe('any');
  expect(accessTo({ host: 'other.example', port: 22 }, policy)).toBe('public');
});

test.each(['1.2.3.4', '172.32.0.1', '2a00:1::1'])('%s is public', (address) => {
  expect(isPublicAddress(address)).toBe(true);
});

test.each([
  ...['0.0.0.0', '10.0.0.1', '100.64.0.1', '127.0.0.2', '168.63.129.16', '169.254.0.1', '172.16.0.1', '192.0.0.1'],
  ...['192.168.0.1', '198.18.0.1', '224.0.0.1', '240.0.0.1', '255.255.255.255'],
  ...['::', '::1', '::7f00:1', '::ffff:10.0.0.1', '::ffff:7f00:1', '64:ff9b::a00:1', '64:ff9b:1::1', '2001::1'],
  ...['2001:db8::1', '2002:a00:1::1', 'fd00::1', 'fe80::1%eth0', 'fec0::1', 'ff02::1', 'not an address'],
])('%s is not public', (address) => {
  expect(isPublicAddress(address)).toBe(false);
});
