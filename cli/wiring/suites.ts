import { resolve } from 'node:path';
import type { SuiteParts } from '../../services/evals/suites/parts.ts';
import type { Onlooker } from '../../services/onboarding/doctor/examination.ts';
import { hiddenChecksWith } from '../../workers/run/hidden-checks.ts';
import { defaultDataDir } from '../data-dir.ts';
import { FindingsPrinter } from '../print/findings.ts';
import { readerLeft } from '../print/reader.ts';
import { interruption } from '../shutdown.ts';
import { wireAlone } from './alone.ts';
import type { Place } from './stores.ts';
import { loadOrRefuse } from './workflow.ts';

const UNSEEN: Onlooker = { heading() {}, began() {}, progress() {}, found() {} };

/** It needs no Redis, no board and no model, and so none of their keys. */
export async function wireSuites(options: Place & { json?: boolean }): Promise<SuiteParts> {
  const { env } = process;
  const { workflow, secrets } = (await loadOrRefuse(options.workflow, { env, offline: true })).loaded;
  const { settings } = workflow;
  const dataDir = resolve(options.dataDir ?? defaultDataDir(options.workflow, env));
  const onlooker = options.json ? UNSEEN : new FindingsPrinter();
  const interrupted = AbortSignal.any([interruption(), readerLeft()]);
  const { exam, ground, equipment } = await wireAlone(secrets, { dataDir, env, onlooker, interrupted });
  if (settings.sandbox.kind === 'host') {
    console.error(
      'warning: sandbox.kind is host, which isolates nothing: setup and checks run on this machine, as you.',
    );
  }
  const runChecks = hiddenChecksWith(equipment, settings, exam.log);
  return { repos: settings.repos, mirror: equipment.mirror, runChecks, exam, redact: ground.redact, interrupted };
}
