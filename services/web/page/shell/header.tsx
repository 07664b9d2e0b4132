import type { Overview } from '../../../api/contract.ts';
import { BOARD_KEYS } from '../board/board.tsx';
import { connection } from '../data/api.ts';
import { useResource } from '../data/resource.ts';
import { go } from '../lib/address.ts';
import { MOD, useKeys } from '../lib/keys.ts';
import { useStore } from '../lib/store.ts';
import { RUN_KEYS } from '../run/run-viewer.tsx';
import { TASK_KEYS } from '../task/task.tsx';
import { Icon } from '../ui/icon.tsx';
import { Logo } from '../ui/logo.tsx';
import { Shortcuts } from '../ui/shortcuts.tsx';
import { ThemeToggle } from '../ui/theme.tsx';

const KEYS = {
  Anywhere: {
    Board: 'B',
    Overview: 'O',
    Report: 'U',
    'Change the theme': 'T',
    'Send a form': `${MOD} ↵`,
    'These shortcuts': '?',
  },
  Board: BOARD_KEYS,
  Task: TASK_KEYS,
  Run: RUN_KEYS,
};

function troubleIn({ workflow_errors, outages, paused }: Overview) {
  if (workflow_errors.length > 0) return { tone: 'bad', text: 'Workflow error' };
  if (outages.length > 0) return { tone: 'bad', text: 'Outage' };
  return paused ? { tone: 'warn', text: 'Paused' } : null;
}

export function Header({ view }: { view: string | undefined }) {
  const { data: overview, failure } = useResource<Overview>('/overview');
  const isOffline = useStore(connection) === 'offline';
  const trouble = overview && troubleIn(overview);
  const needs = overview?.needs_person.length ?? 0;
  useKeys({ b: () => go('/'), o: () => go('/overview'), u: () => go('/report') });
  return (
    <>
      <header class="bar masthead">
        <Logo />
        <strong class="for-wide">Drover</strong>
        <nav class="row" aria-label="Views">
          <a class="button quiet" href="/" aria-current={view === undefined ? 'page' : undefined}>
            <Icon name="board" />
            Board
          </a>
          <a class="button quiet" href="/overview" aria-current={view === 'overview' ? 'page' : undefined}>
            <Icon name="chart" />
            Overview
            {needs > 0 && (
              <span class="badge" data-tone="warn" title="Tasks that need a person">
                {needs}
              </span>
            )}
          </a>
          <a class="button quiet" href="/report" aria-current={view === 'report' ? 'page' : undefined}>
            <Icon name="merge" />
            Report
          </a>
        </nav>
        <span class="push" />
        {trouble && (
          <a class="badge" data-tone={trouble.tone} href="/overview" title={trouble.text}>
            <Icon name="alert" label={trouble.text} />
            <span class="for-wide">{trouble.text}</span>
          </a>
        )}
        <ThemeToggle />
        <Shortcuts groups={KEYS} />
      </header>
      <div role="status">
        {(isOffline || failure) && (
          <p class="stale item" data-tone="warn">
            <Icon name="spinner" />
            {isOffline ? 'Drover cannot be reached.' : failure?.message} This may be out of date. Reconnecting…
          </p>
        )}
      </div>
    </>
  );
}
