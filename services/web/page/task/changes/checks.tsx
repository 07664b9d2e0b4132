import type { ComponentChildren } from 'preact';
import type { PullView } from '../../../../api/contract.ts';
import { elapsed, inWords, shortSha } from '../../lib/format.ts';
import { OutsideLink } from '../../text/link.tsx';
import { Terminal } from '../../text/terminal.tsx';
import { Icon } from '../../ui/icon.tsx';
import { VerificationBadge } from '../looks.tsx';
import { Group } from '../sidebar.tsx';

const RESULTS = {
  passed: { name: 'done', tone: 'good' },
  flaky: { name: 'alert', tone: 'warn' },
  failed: { name: 'canceled', tone: 'bad' },
} as const;

interface Props {
  name: string;
  result: keyof typeof RESULTS;
  aside: ComponentChildren;
  output: string;
}

function Check({ name, result, aside, output }: Props) {
  return (
    <details class="check" open={result === 'failed'}>
      <summary class="side-link row">
        <Icon {...RESULTS[result]} label={inWords(result)} />
        <code class="clipped" title={name}>
          {name}
        </code>
        <span class="faint figure push">{aside}</span>
      </summary>
      <Terminal text={output.trim() ? output : 'No output.'} />
    </details>
  );
}

export function Checks({ pull }: { pull: PullView }) {
  return (
    <>
      <Group title="Checks">
        <p class="row">
          <VerificationBadge verification={pull.verification} />
          <span class="faint">
            on <code>{shortSha(pull.head_sha)}</code>
          </span>
        </p>
        {pull.checks.length === 0 && <p class="faint">Drover has run no check on this commit.</p>}
        {pull.checks.map(({ command, result, ms, output }) => (
          <Check
            key={command}
            name={command}
            result={result}
            aside={`${result === 'flaky' ? 'flaky · ' : ''}${elapsed(ms)}`}
            output={output ?? 'The output has expired.'}
          />
        ))}
      </Group>
      {pull.ci_failures.length > 0 && (
        <Group title="Failing in CI">
          {pull.ci_failures.map(({ name, step, url, log }) => (
            <Check
              key={name}
              name={step ? `${name}: ${step}` : name}
              result="failed"
              aside={url && <OutsideLink href={url}>Log</OutsideLink>}
              output={log}
            />
          ))}
        </Group>
      )}
    </>
  );
}
