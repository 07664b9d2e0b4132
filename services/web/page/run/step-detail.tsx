import { type ComponentChildren, Fragment, h } from 'preact';
import { Diff } from '../diff/diff.tsx';
import { dollars, elapsed, inWords, moment } from '../lib/format.ts';
import { Markdown } from '../text/markdown.tsx';
import { Terminal } from '../text/terminal.tsx';
import { IconButton } from '../ui/button.tsx';
import { Checklist } from '../ui/checklist.tsx';
import { Icon } from '../ui/icon.tsx';
import { toast } from '../ui/toasts.tsx';
import type { Section, Step } from './steps/step.ts';

function contentOf(section: Section) {
  if (section.as === 'diff') return <Diff files={section.files} />;
  if (section.as === 'plan') return <Checklist steps={section.steps} />;
  return section.as === 'markdown' ? <Markdown text={section.text} /> : <Terminal text={section.text} />;
}

function Part({ section }: { section: Section }) {
  if (section.isFolded) {
    return (
      <details>
        <summary class="caption">{inWords(section.title)}</summary>
        {contentOf(section)}
      </details>
    );
  }
  return (
    <section class="stack">
      {section.title && <h3 class="caption">{inWords(section.title)}</h3>}
      {contentOf(section)}
    </section>
  );
}

async function copyLink(address: string, seq: number) {
  const link = new URL(address, location.href);
  link.hash = [link.hash, `step=${seq}`].filter(Boolean).join('&');
  try {
    await navigator.clipboard.writeText(link.href);
    toast('Copied the link to this step.');
  } catch {
    toast(`The browser would not copy it. The link is ${link}`, 'bad');
  }
}

/** With the focus in here, these scroll the detail and do not select another step. */
function keepScrollingKeys(event: KeyboardEvent) {
  if (['ArrowUp', 'ArrowDown', 'Home', 'End'].includes(event.key)) event.stopPropagation();
}

interface Props {
  step: Step;
  /** The run's. */
  address: string;
  onClose(): void;
  /** Shown in place of what the step says. */
  children: ComponentChildren;
}

export function StepDetail({ step, address, onClose, children }: Props) {
  const { usage, ms } = step;
  const facts = Object.entries({
    In: step.thread,
    ...step.facts,
    Cost: usage && (usage.usd === null ? "The model's price is not known" : dollars(usage.usd)),
  }).filter(([, value]) => value);

  return (
    <section class="step-detail" aria-label="Step" onKeyDown={keepScrollingKeys}>
      <header class="bar">
        <IconButton class="step-back" icon="back" label="Back to the steps" onClick={onClose} />
        <Icon name={step.icon} tone={step.tone} />
        <h2 class="clipped">{step.label}</h2>
        <span class="faint figure">#{step.seq}</span>
        <span class="faint figure clipped push">{ms !== undefined && elapsed(ms)}</span>
        <span class="faint figure clipped for-wide">{moment(step.at)}</span>
        <IconButton icon="link" label="Copy a link to this step" onClick={() => copyLink(address, step.seq)} />
      </header>
      <div class="step-body stack" key={step.seq}>
        {facts.length > 0 && (
          <dl class="facts">
            {facts.map(([name, value]) => (
              <Fragment key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </Fragment>
            ))}
          </dl>
        )}
        {children || step.sections?.map((section) => h(Part, { section }))}
      </div>
    </section>
  );
}
