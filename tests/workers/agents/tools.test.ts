import { describe, expect, it } from 'vitest';
import { openSession } from './session.ts';

const problem = (pattern) => ({ output: expect.stringMatching(pattern), isError: true });
const success = (output) => ({ output, isError: false });

describe('edit', () => {
  async function editor() {
    const { use, sandbox } = await openSession();
    return async (content, old, replacement) => {
      await use('write', { path: 'new/file', content });
      const result = await use('edit', { path: 'new/file', old, new: replacement });
      const after = Buffer.from(await sandbox.readFile('new/file', 1_000)).toString();
      if (result.isError) expect(after).toBe(content);
      return result.isError ? result : after;
    };
  }

  it('replaces exactly the passage, and keeps line endings and a byte order mark', async () => {
    const edit = await editor();
    expect(await edit('a b c', 'b', "$& $1 $$ $'")).toBe("a $& $1 $$ $' c");
    expect(await edit('\ufeffa.*b', '.*', '')).toBe('\ufeffab');
    expect(await edit('a\r\nb\r\nc\r\n', 'a\nb', 'a\nx\ny')).toBe('a\r\nx\r\ny\r\nc\r\n');
    expect(await edit('a\r\nb\nc\n', 'b\nc', 'x\ny')).toBe('a\r\nx\ny\n');
  });

  it('changes nothing if the passage is ambiguous, missing or the same', async () => {
    const edit = await editor();
    expect(await edit('a a a', 'a', 'b')).toEqual(problem(/occurs 3 times.*until it is unique/));
    expect(await edit('aaa', 'aa', 'b')).toEqual(problem(/occurs 2 times/));
    expect(await edit('a', 'b', 'c')).toEqual(problem(/is not in new\/file.*Read the file/));
    expect(await edit('a', 'a', 'a')).toEqual(problem(/are the same/));
    expect(await edit('a\0', 'a', 'b')).toEqual(problem(/not UTF-8 text/));
  });
});

describe('read', () => {
  it('pages through a file by lines and by size, losing nothing', async () => {
    const { use } = await openSession();
    const lines = Array.from({ length: 2_600 }, (_, index) => `${index}${index < 2_000 ? '' : 'x'.repeat(100)}\n`);
    await use('write', { path: 'long', content: lines.join('') });
    const pages = [];
    for (let offset = 1; offset; ) {
      const { output } = await use('read', { path: 'long', offset });
      const [, page, next] = /^(.*?)(?:\[Lines \d+ to \d+ of 2600\. Go on with offset (\d+)\.\])?$/s.exec(output);
      pages.push(page);
      offset = Number(next);
    }
    expect(pages).toHaveLength(3);
    expect(pages.join('')).toBe(lines.join(''));
    expect(await use('read', { path: 'long', offset: 2, limit: 1 })).toEqual(
      success('1\n[Lines 2 to 2 of 2600. Go on with offset 3.]'),
    );
    expect(await use('read', { path: 'long', offset: 2_601 })).toEqual(problem(/has only 2,600 lines/));
  });

  it('says what is wrong with a file that it cannot show', async () => {
    const { use } = await openSession();
    await use('bash', { command: "touch empty; mkdir folder; printf '\\377' >binary; printf '%060000d' 0 >wide" });
    expect(await use('read', { path: 'empty', offset: null })).toEqual(success('[The file is empty.]'));
    expect(await use('read', { path: 'missing' })).toEqual(problem(/missing/));
    expect(await use('read', { path: 'folder' })).toEqual(problem(/folder/));
    expect(await use('read', { path: 'binary' })).toEqual(problem(/not UTF-8 text/));
    expect(await use('read', { path: 'wide' })).toEqual(problem(/Line 1 is too long/));
  });
});

describe('bash', () => {
  it('gives both outputs in order, the exit status, and the two ends of a long output', async () => {
    const { use } = await openSession();
    expect(await use('bash', { command: 'cat' })).toEqual(success('[No output.]'));
    expect(await use('bash', { command: 'echo a; echo b >&2; echo c; exit 3' })).toEqual(
      problem(/^a\nb\nc\n\[Exit status 3\.\]$/),
    );
    const { output } = await use('bash', { command: 'seq 200000' });
    expect(output).toMatch(/^1\n2\n.*\[… [\d,]+ bytes left out …\].*\n200000$/s);
    expect(output.length).toBeLessThan(31_000);
  });

  it("stops a command at its own time limit or at the run's, whichever comes first", async () => {
    const { use } = await openSession({ msLeft: 300 });
    expect(await use('bash', { command: 'sleep 600', timeout_s: 0.1 })).toEqual(problem(/time limit of 0\.1 s/));
    expect(await use('bash', { command: 'sleep 600', timeout_s: 1e12 })).toEqual(problem(/time limit of 0\.3 s/));
  });
});

describe('a call that cannot be used', () => {
  it('gets a result that says what to do instead', async () => {
    const { use } = await openSession();
    expect(await use('bash', '{"command": "ls')).toEqual(problem(/not valid JSON.*Call bash again/));
    for (const input of ['', 'null', '[]', { command: 7 }, { command: 'a\0' }, { command: 'a'.repeat(200_000) }]) {
      expect(await use('bash', input)).toEqual(problem(/Call bash again with that corrected/));
    }
    expect(await use('finish', { summary: ' ' })).toEqual(problem(/summary/));
    expect(await use('constructor', {})).toEqual(problem(/no tool "constructor".*bash, read, write, edit/));
  });

  it('includes writing while the agent is only planning', async () => {
    const { use } = await openSession({ purpose: 'plan' });
    expect(await use('write', { path: 'a', content: '' })).toEqual(problem(/until a person approves/));
    expect(await use('bash', { command: 'ls' })).toEqual(success('[No output.]'));
  });
});
