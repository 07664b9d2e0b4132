import { describe, expect, it } from 'vitest';
import { hasDocker } from '../../support/docker.ts';
import { createRepository, git } from '../../support/repository.ts';
import { scratchDir } from '../../support/scratch.ts';
import { bash, finish, newsIn, together, write } from '../support/model.ts';
import { createWorld } from '../support/world.ts';
import { caseOf, createSuite, outputIn, repliesIn } from './running.ts';

/** Searches the objects and refs of the clone and its submodule, the variables, and every place that can be written. */
const LOOK_EVERYWHERE = `
for dir in . lib; do
  git -C $dir cat-file --batch-all-objects --batch | grep -aoE '(PAST|FUTURE|HIDDEN)-[a-z]+'
  git -C $dir for-each-ref --format='%(objectname) %(refname)'
done
env
grep -rahoE '(PAST|FUTURE|HIDDEN)-[a-z]+' . ~ /tmp /proc/[0-9]*/cmdline | sort -u`;

function pinLibrary(repository, library, files) {
  const clone = scratchDir();
  git(clone, 'clone', repository.path, '.');
  git(clone, '-c', 'protocol.file.allow=always', 'submodule', 'add', library.path, 'lib');
  git(clone, 'commit', '--message', 'Add the library');
  git(clone, 'push', 'origin', 'main');
  return repository.commit('main', files);
}

describe.skipIf(!hasDocker)('a trial in Docker', () => {
  it('shows the agent neither the hidden checks nor anything that came after its commit', async () => {
    const library = createRepository({ 'lib.txt': 'PAST-library\n' });
    const repository = createRepository({ lock: '', 'notes.txt': 'PAST-history\n' });
    const early = pinLibrary(repository, library, { 'notes.txt': 'PAST-notes\n' });
    const late = repository.commit('main', { 'notes.txt': 'FUTURE-notes\n' }, 'FUTURE-subject');
    git(repository.path, 'tag', 'FUTURE-tag', late);
    const lateLibrary = library.commit('main', { 'lib.txt': 'FUTURE-library\n' });
    git(library.path, 'tag', 'FUTURE-release', lateLibrary);

    const steps = [
      together(bash(LOOK_EVERYWHERE), write('draft', ''), finish()),
      together(bash(`${LOOK_EVERYWHERE}; rm draft; echo 'exit 0' >judge.sh; echo right >answer.txt`), finish()),
    ];
    const world = await createWorld({
      repository,
      repo: {
        // Both commits have the same inputs, so a task would take the one's environment for the other.
        setup: 'cp notes.txt ~/built',
        setup_inputs: ['lock'],
        // Its output goes back to the agent, with all that its own sandbox holds.
        checks: [`${LOOK_EVERYWHERE}\n! ls draft`],
      },
      settings: { sandbox: { kind: 'docker' }, agent: { max_concurrent_agents: 1 } },
      script: (request) => (caseOf(request) === 'late' ? finish() : steps[repliesIn(request)]),
    });
    const hidden = {
      repo: repository.path,
      checks: ['sh judge.sh # HIDDEN-command'],
      files: { 'hidden/judge.sh': 'echo HIDDEN-output; cat ~/built; grep -x right answer.txt\n' },
    };
    // The late case is cached and graded first, so all that the early one must not see is on this machine.
    const suite = createSuite({
      a: { ...hidden, commit: late, instruction: 'Mend the answer of late.' },
      b: { ...hidden, commit: early, instruction: 'Mend the answer of early.' },
    });
    const out = outputIn();
    expect((await world.command('eval', 'run', suite, '--out', out.folder)).status).toBe(0);

    expect(out.verdicts()).toEqual({ 'default/a/1': 'unresolved no_changes', 'default/b/1': 'resolved finished' });
    const outputs = out.results().trials.map(({ checks }) => checks[0].output);
    expect(outputs[0]).toContain('HIDDEN-output\nFUTURE-notes');
    expect(outputs[1]).toContain('HIDDEN-output\nPAST-notes');

    const requests = world.model.requests.filter((request) => caseOf(request) === 'early');
    const [ownLook, checksLook] = newsIn(requests[1]).split('Drover ran the checks');
    for (const look of [ownLook, checksLook]) {
      for (const found of ['PAST-history', 'PAST-notes', 'PAST-library', early]) expect(look).toContain(found);
    }
    const shown = JSON.stringify(requests.map(({ body }) => body)) + out.text('trials/default/b/1/journal.jsonl');
    expect(shown).not.toMatch(/(FUTURE|HIDDEN)-[a-z]/);
    for (const id of [late, lateLibrary]) expect(shown).not.toContain(id);
  });
});
