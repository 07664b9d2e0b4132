import { audit as makeAudit } from '../../services/insight/audit/audit.ts';
import { auditText } from '../../services/insight/audit/text.ts';
import { storedRuns } from '../../services/insight/stored-runs.ts';
import { printable } from '../../support/terminal.ts';
import { type Place, withStores } from '../wiring/stores.ts';
import { loadOrRefuse } from '../wiring/workflow.ts';

export async function audit({ json, accept, ...place }: Place & { json?: boolean; accept?: boolean }): Promise<number> {
  // What a file with errors declares is not known.
  await loadOrRefuse(place.workflow, { env: process.env, offline: true });
  return withStores(place, async ({ settings, tasks, runs, audits, clock }) => {
    const { report, authority } = await makeAudit(settings(), storedRuns(tasks, runs), await audits.accepted());
    if (accept) await audits.accept({ at: clock.now(), authority });
    console.log(json ? JSON.stringify(report, null, 2) : printable(auditText(report, { isAccepted: accept === true })));
    return accept || report.widened.length === 0 ? 0 : 1;
  });
}
