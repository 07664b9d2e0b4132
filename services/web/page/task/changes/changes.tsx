import './changes.css';
import type { DiffView, PullView, TaskView } from '../../../../api/contract.ts';
import { useResource } from '../../data/resource.ts';
import { type Annotations, Diff, DiffStat, totalOf } from '../../diff/diff.tsx';
import { inWords, plural } from '../../lib/format.ts';
import { Pending } from '../../shell/pending.tsx';
import { OutsideLink } from '../../text/link.tsx';
import { Markdown } from '../../text/markdown.tsx';
import { Icon } from '../../ui/icon.tsx';
import { Empty } from '../../ui/states.tsx';
import { VerificationBadge } from '../looks.tsx';
import { Checks } from './checks.tsx';
import { type Draft, keyOf, useDraft } from './draft.ts';
import { LineCommentBox } from './line-comment.tsx';
import { MergeButton } from './merge.tsx';
import { ReviewForm } from './review-form.tsx';
import { Reviews } from './reviews.tsx';

const STATES = { open: 'good', merged: 'violet', closed: 'plain' } as const;

function annotationsFor(draft: Draft, sha: string): Annotations {
  const at = (path: string, line: number) => draft.comments[keyOf({ sha, path, line })];
  return {
    onComment: (path, line) => draft.write(at(path, line) ?? { sha, path, line, body: '' }),
    below(path, line) {
      const comment = at(path, line);
      return comment && <LineCommentBox comment={comment} draft={draft} note="A draft, to be sent with your review" />;
    },
  };
}

function Files({ pull, draft }: { pull: PullView; draft: Draft | null }) {
  // The route takes no `head`. It is there so that each commit's diff is read once.
  const { data, failure } = useResource<DiffView>(`/tasks/${pull.identifier}/diff?head=${pull.head_sha}`, {
    isFixed: true,
  });
  if (!data) return <Pending failure={failure} />;
  return (
    <section class="stack files" aria-label="Files">
      <h2 class="row">
        {plural(data.files.length + data.omitted_files, 'file')} changed
        <DiffStat {...totalOf(data.files)} />
      </h2>
      <Diff files={data.files} annotations={draft ? annotationsFor(draft, data.head_sha) : undefined} />
      {data.omitted_files > 0 && <p class="faint">{plural(data.omitted_files, 'more file')} did not fit here.</p>}
    </section>
  );
}

function Pull({ identifier }: { identifier: string }) {
  const { data: pull, failure } = useResource<PullView>(`/tasks/${identifier}/pull`);
  const draft = useDraft(identifier);
  if (!pull) return <Pending failure={failure} />;
  const canReview = pull.forge === 'local' && pull.state === 'open';
  return (
    <div class="split changes">
      <div class="pull stack">
        <header class="stack">
          <h2 class="title">
            {pull.title} <span class="faint">#{pull.number}</span>
          </h2>
          <p class="row wrap faint">
            <span class="badge" data-tone={STATES[pull.state]}>
              {pull.state === 'open' && pull.draft ? 'Draft' : inWords(pull.state)}
            </span>
            <VerificationBadge verification={pull.verification} />
            <code class="clipped">{[pull.branch, pull.base].filter(Boolean).join(' → ')}</code>
          </p>
        </header>
        {/* Drover's markers in the body are comments, which a forge hides too. */}
        <Markdown text={pull.body.replace(/^<!-- (drover|issue):.*-->$/gm, '')} />
        <Files pull={pull} draft={canReview ? draft : null} />
        <Reviews pull={pull} />
      </div>
      <aside class="side stack">
        <Checks pull={pull} />
        {canReview && <ReviewForm pull={pull} draft={draft} />}
        {pull.conflicted && pull.state === 'open' && <p class="problem">This branch conflicts with its base.</p>}
        {canReview && <MergeButton pull={pull} />}
        {pull.forge !== 'local' && (
          <OutsideLink class="button" href={pull.url}>
            Open the pull request
            <Icon name="external" />
          </OutsideLink>
        )}
      </aside>
    </div>
  );
}

export function Changes({ task }: { task: TaskView | undefined }) {
  if (task?.pull_request) return <Pull identifier={task.identifier} />;
  return (
    <Empty icon="diff" title="No pull request yet">
      <p>When the agent finishes, its diff appears here beside the results of the checks.</p>
    </Empty>
  );
}
