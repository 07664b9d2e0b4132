import './evaluation.css';
import { utcMinute } from '../../../../core/text/format.ts';
import { conclusionOf, gateText, missingText, scopeText, spentText } from '../../../evals/report/wording.ts';
import { Icon, type IconName, type Tone } from '../ui/icon.tsx';
import { Logo } from '../ui/logo.tsx';
import { Shortcuts } from '../ui/shortcuts.tsx';
import { ThemeToggle } from '../ui/theme.tsx';
import { CaseGrid, GRID_KEYS } from './case-grid.tsx';
import type { Props } from './parts.tsx';
import { Plot } from './plot.tsx';
import { Comparisons, Failures, Flags, Ranking } from './tables.tsx';

export function EvaluationPage({ report }: Props) {
  const { suite, started_at, gate, variants } = report;
  const missing = missingText(report);
  return (
    <>
      <header class="bar">
        <Logo />
        <strong>Evaluation</strong>
        <span class="faint clipped">{utcMinute(Date.parse(started_at))}</span>
        <span class="push" />
        <ThemeToggle />
        <Shortcuts groups={{ Cases: GRID_KEYS }} />
      </header>
      <main class="evaluation stack">
        <header class="stack">
          <h1>{suite}</h1>
          <p class="faint">
            {scopeText(report)}. {spentText(report)}
          </p>
          <p class="conclusion">{conclusionOf(report)}</p>
        </header>
        {gate && (
          <Notice
            icon={gate.passed ? 'done' : 'canceled'}
            tone={gate.passed ? 'good' : 'bad'}
            text={gateText(gate, variants)}
          />
        )}
        {missing && <Notice icon="alert" tone="warn" text={missing} />}
        <Ranking report={report} />
        <Plot report={report} />
        <Comparisons report={report} />
        <Flags report={report} />
        <Failures report={report} />
        <CaseGrid report={report} />
      </main>
    </>
  );
}

function Notice({ icon, tone, text }: { icon: IconName; tone: Tone; text: string }) {
  return (
    <p class="callout" data-tone={tone}>
      <Icon name={icon} />
      {text}
    </p>
  );
}
