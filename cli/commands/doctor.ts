import { resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { type Diagnostic, isError } from '../../config/diagnostics.ts';
import { examine } from '../../services/onboarding/doctor/doctor.ts';
import type { Finding, Onlooker } from '../../services/onboarding/doctor/examination.ts';
import { printable } from '../../support/terminal.ts';
import { defaultDataDir } from '../data-dir.ts';
import { FindingsPrinter, tally } from '../print/findings.ts';
import { readerLeft } from '../print/reader.ts';
import { styled } from '../print/style.ts';
import { interruption } from '../shutdown.ts';
import { Closers } from '../wiring/closers.ts';
import { wireDoctor } from '../wiring/doctor.ts';
import type { Place } from '../wiring/stores.ts';
import { load } from '../wiring/workflow.ts';

/** A Redis that has gone meanwhile would be waited for. */
const CLOSING_MS = 10_000;

/** The headings say what --live is about to create, so they are shown even beside JSON. */
const ASIDE: Onlooker = { heading: (text) => console.error(printable(text)), began() {}, progress() {}, found() {} };

export async function doctor(options: Place & { live?: boolean; json?: boolean }): Promise<number> {
  const { env } = process;
  const { workflow: file, live = false, json = false } = options;
  const onlooker = json ? ASIDE : new FindingsPrinter();
  const interrupted = AbortSignal.any([interruption(), readerLeft()]);
  const conclude = (findings: Finding[], status: number, advice: string) => {
    if (json) console.log(JSON.stringify({ ok: status === 0, interrupted: interrupted.aborted, findings }, null, 2));
    else console.log(`\n${tally(findings)} ${styled(status === 0 ? 'green' : 'red', advice)}`);
    return status;
  };

  const { diagnostics, loaded } = await load(file, { env });
  const flaws = diagnostics.map(asFinding);
  onlooker.heading(`Workflow ${file}`);
  if (!loaded) {
    for (const flaw of flaws) onlooker.found(flaw);
    return conclude(flaws, 2, 'Nothing else can be tried until the workflow is valid.');
  }

  const closers = new Closers();
  try {
    const dataDir = resolve(options.dataDir ?? defaultDataDir(file, env));
    const { exam, parts, warnings } = await wireDoctor(loaded, { dataDir, env, onlooker, interrupted }, closers);
    exam.note('Workflow', { status: 'passed', message: 'It is valid.' });
    for (const { name, ...verdict } of flaws) exam.note(name, verdict);
    for (const message of warnings) exam.note('Network', { status: 'warning', message });
    await examine(exam, parts, live);

    const { findings } = exam;
    if (interrupted.aborted) return conclude(findings, 1, 'Interrupted, so the rest was not tried.');
    if (findings.some(({ status }) => status === 'failed')) return conclude(findings, 1, 'Mend those, and try again.');
    return conclude(findings, 0, 'Ready for `drover start`.');
  } finally {
    await Promise.race([closers.close(), setTimeout(CLOSING_MS)]);
  }
}

function asFinding(diagnostic: Diagnostic): Finding {
  const { line, key, message } = diagnostic;
  const text = [line !== null && `Line ${line}`, key, message].filter(Boolean).join(': ');
  return { name: 'Workflow', status: isError(diagnostic) ? 'failed' : 'warning', message: text };
}
