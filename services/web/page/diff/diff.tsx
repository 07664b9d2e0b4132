import './diff.css';
import { type ComponentChildren, h } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { withNothingHidden } from '../../../../core/text/format.ts';
import type { FileDiff } from '../../../api/contract.ts';
import { count } from '../lib/format.ts';
import { Icon } from '../ui/icon.tsx';
import { type Row, rowsOf } from './patch.ts';

/** Files start folded once this many changed lines are showing. */
const UNFOLDED_LINES = 1500;
const SIGNS = { hunk: '', same: '', added: '+', removed: '−' };

/** A review's part in a diff. Lines are those of the new file. */
export interface Annotations {
  below(path: string, line: number): ComponentChildren;
  onComment?(path: string, line: number): void;
}

export function DiffStat({ additions, deletions }: Pick<FileDiff, 'additions' | 'deletions'>) {
  return (
    <span class="diff-stat mono figure">
      {additions > 0 && <ins>+{count(additions)}</ins>}
      {deletions > 0 && <del>−{count(deletions)}</del>}
    </span>
  );
}

export function totalOf(files: readonly FileDiff[]): Pick<FileDiff, 'additions' | 'deletions'> {
  return {
    additions: files.reduce((sum, file) => sum + file.additions, 0),
    deletions: files.reduce((sum, file) => sum + file.deletions, 0),
  };
}

function Line({ row, path, annotations }: { row: Row; path: string; annotations?: Annotations }) {
  const { kind, before, after, text, words = [{ text, isChanged: false }] } = row;
  return (
    <>
      <div class="diff-line" data-kind={kind}>
        <span>{before}</span>
        {after !== null && annotations?.onComment ? (
          <button
            type="button"
            aria-label={`Comment on line ${after} of ${path}`}
            onClick={() => annotations.onComment?.(path, after)}
          >
            {after}
          </button>
        ) : (
          <span>{after}</span>
        )}
        <span>{SIGNS[kind]}</span>
        <code>{words.map((word) => h(word.isChanged ? 'mark' : 'span', null, withNothingHidden(word.text)))}</code>
      </div>
      {after !== null && annotations?.below(path, after)}
    </>
  );
}

function Lines({ file, annotations }: { file: FileDiff; annotations?: Annotations }) {
  const rows = useMemo(() => rowsOf(file.patch), [file.patch]);
  const remark = file.binary
    ? 'A binary file.'
    : file.truncated
      ? 'This change is too large to show in full.'
      : rows.length === 0 && 'No lines changed.';
  return (
    <div>
      {rows.map((row) => h(Line, { row, path: file.path, annotations }))}
      {remark && <p class="diff-remark faint">{remark}</p>}
    </div>
  );
}

function File({ file, startsOpen, annotations }: { file: FileDiff; startsOpen: boolean; annotations?: Annotations }) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details class="diff" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="row">
        <Icon name="forward" tone="plain" />
        <span class="mono">{withNothingHidden(file.path)}</span>
        {file.status !== 'modified' && <span class="badge">{file.status}</span>}
        <DiffStat {...file} />
      </summary>
      {isOpen && <Lines file={file} annotations={annotations} />}
    </details>
  );
}

export function Diff({ files, annotations }: { files: readonly FileDiff[]; annotations?: Annotations }) {
  let room = UNFOLDED_LINES;
  return files.map((file) => {
    const size = file.additions + file.deletions;
    const fits = size <= room;
    if (fits) room -= size;
    return <File key={file.path} file={file} startsOpen={fits} annotations={annotations} />;
  });
}
