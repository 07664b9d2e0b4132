import type { Agent } from '../../core/ports/agent.ts';
import { entriesOf } from '../../core/run/journal.ts';
import type { Outcome } from '../../core/run/outcome.ts';
import { modelOf } from '../../core/run/spec.ts';
import { deliver } from './deliver/deliver.ts';
import { verify } from './deliver/verify.ts';
import { grade } from './grade.ts';
import { withBase } from './prepare/base.ts';
import { runClosingHooks } from './prepare/environment.ts';
import { type Bench, learnSetupHosts, prepare } from './prepare/prepare.ts';
import { fetchSource, repositoryFacts } from './prepare/source.ts';
import { failingAs, type Run } from './run.ts';
import { Session } from './work/session.ts';

/** Takes a run from wherever its journal stands to its outcome: prepare, work, verify, deliver. */
export async function carryOut(run: Run): Promise<Outcome> {
  await run.recorder.report({ stage: run.spec.purpose === 'verify' ? 'verifying' : 'preparing' });
  const source = await fetchSource(run);
  if (run.spec.replay?.grading) return grade(run, source, run.spec.replay.grading);
  if (run.spec.purpose === 'verify') {
    await learnSetupHosts(run, source);
    const { evidence } = await verify(run, source, source.branchSha ?? source.baseSha);
    return { kind: 'verified', evidence };
  }

  const model = await failingAs('model_failed', () => run.model(modelOf(run.spec)));
  const agent = await run.agent(run.spec.agent);
  const repository = await repositoryFacts(source);
  return withBase(run, source, agent.program, async (sandbox, base) => {
    try {
      const bench = { source, repository, workspace: await prepare(run, source, sandbox, await base) };
      return await workAndDeliver(run, bench, agent, new Session(run, bench, model));
    } finally {
      if (!run.signal.aborted) await runClosingHooks(run, sandbox);
    }
  });
}

async function workAndDeliver(run: Run, bench: Bench, agent: Agent, session: Session): Promise<Outcome> {
  const { recorder, spec } = run;
  for (;;) {
    const rejections = entriesOf(recorder.runEntries, 'rejected');
    const lastStraw = rejections[spec.delivery.repairs];
    if (lastStraw) return { kind: 'failed', failure: lastStraw.data.failure };

    await recorder.report({ stage: 'working' });
    const turn = await agent.work(session);
    if (turn.kind === 'asked') return { kind: 'asked', question: turn.question };
    if (turn.kind !== 'finished') return turn;
    if (spec.purpose === 'plan') return { kind: 'planned', plan: turn.report.summary };

    const outcome = await deliver(run, bench, turn.report);
    if (outcome) return outcome;
  }
}
