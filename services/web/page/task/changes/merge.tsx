import { useState } from 'preact/hooks';
import type { PullView } from '../../../../api/contract.ts';
import { merge, useAttempt } from '../../data/actions.ts';
import { shortSha } from '../../lib/format.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Problem } from '../../ui/states.tsx';
import { toast } from '../../ui/toasts.tsx';
import { VerificationBadge } from '../looks.tsx';

function Confirmation({ pull, onClose }: { pull: PullView; onClose(): void }) {
  const { isBusy, problem, attempt } = useAttempt();
  const confirm = () =>
    attempt(async () => {
      await merge(pull.identifier, { head_sha: pull.head_sha });
      toast(`Merged #${pull.number}.`);
      onClose();
    });
  return (
    <Dialog narrow title={`Merge #${pull.number}?`} onClose={onClose}>
      <div class="dialog-body stack">
        <p class="sentence">
          This merges <code>{shortSha(pull.head_sha)}</code> into <code>{pull.base ?? 'the base'}</code>.
        </p>
        <Problem message={problem} />
        <div class="row">
          <VerificationBadge verification={pull.verification} />
          <Button class="push" kind="primary" autofocus aria-disabled={isBusy} onClick={confirm}>
            Confirm merge
          </Button>
        </div>
      </div>
    </Dialog>
  );
}

/** It merges the commit that was showing when it was pressed, and never a later one. */
export function MergeButton({ pull }: { pull: PullView }) {
  const [seen, setSeen] = useState<PullView | null>(null);
  return (
    <>
      <Button kind="primary" icon="merge" disabled={pull.conflicted} onClick={() => setSeen(pull)}>
        Merge
      </Button>
      {seen && <Confirmation pull={seen} onClose={() => setSeen(null)} />}
    </>
  );
}
