import { describe, expect, it } from 'vitest';
import { capOf } from '../../../core/eval/cap.ts';
import { keyOf, nameOf, resultsFor, trialsOf } from '../../../core/eval/plan.ts';
import { trialSpec } from '../../../core/eval/specs.ts';
import { modelsOf, parseVariant } from '../../../core/eval/variants.ts';
import { OutputFolder } from '../../../services/evals/run/output-folder.ts';
import { scratchDir } from '../../support/scratch.ts';
import { CAP, caseNamed, FRESH, planOf } from './plans.ts';

const MODELS = `
models:
  default: { name: big-1, base_url: "http://127.0.0.1:1/v1", fallback: spare }
  spare: { name: org/spare, base_url: "http://127.0.0.1:1/v1", escalation: default }
  unused: { name: unused, base_url: "http://127.0.0.1:1/v1" }
agents: { script: { kind: command, command: ./agent } }`;

describe('variants', () => {
  it('are named after what they choose, and never alike or outside their folder', async () => {
    const texts = ['model:org/spare', 'agent:script, model:spare', '../a b.md', 'new/WORKFLOW.md', 'old/NEW.md', '..'];
    const { contenders } = await planOf({ yaml: MODELS, variants: texts });
    expect(contenders.map(({ variant }) => [variant.name, variant.model, variant.agent])).toEqual([
      ['org-spare', 'org/spare', 'builtin'],
      ['script+spare', 'org/spare', 'command'],
      ['a-b', 'big-1', 'builtin'],
      ['new', 'big-1', 'builtin'],
      ['NEW-2', 'big-1', 'builtin'],
      ['default', 'big-1', 'builtin'],
    ]);
    expect(modelsOf(contenders[0]).map(({ name }) => name)).toEqual(['org/spare', 'big-1']);
  });

  it.each(['', 'model:', 'model:a,model:b', 'a.md,b.md', 'a.md,'])('cannot be "%s"', (text) => {
    expect(() => parseVariant(text)).toThrow(`"${text}" is not a variant.`);
  });

  it("must name one of the workflow's models", async () => {
    await expect(planOf({ yaml: MODELS, variants: ['model:huge'] })).rejects.toThrow('no model called "huge"');
  });
});

it('gives every variant a case before any goes on, and every case before any is repeated', async () => {
  const plan = await planOf({ cases: ['x', 'y'].map(caseNamed), variants: ['a.md', 'b.md'], trialsEach: 2 });
  expect(trialsOf(plan).map(nameOf).map(keyOf).join(' ')).toBe('a/x/1 b/x/1 a/y/1 b/y/1 a/x/2 b/x/2 a/y/2 b/y/2');
});

it("caps by default at no more than a day's budget, in tokens too for an unpriced model, and keeps a cap", () => {
  const budget = { dayUsd: 100, dayTokens: 200e6 };
  expect(capOf({}, undefined, budget, true)).toEqual({ usd: 10, tokens: null });
  expect(capOf({ usd: 500 }, undefined, budget, false)).toEqual({ usd: 500, tokens: 20e6 });
  expect(capOf({}, undefined, { dayUsd: 2, dayTokens: 9 }, false)).toEqual({ usd: 2, tokens: 9 });
  expect(capOf({ tokens: 7 }, { usd: 50, tokens: 5 }, budget, true)).toEqual({ usd: 50, tokens: 7 });
});

it("keeps a case's name and checks out of the agent's run, and the workflow's hooks out of another repository", async () => {
  const yaml =
    'hooks: { after_create: make }\nsandbox: { image: Dockerfile }\nrepos: [{ url: /srv/app.git, checks: [lint] }]';
  const foreign = { ...caseNamed('other'), start: { files: [] } };
  const [own, other] = trialsOf(await planOf({ yaml, cases: [caseNamed('fixed-in-0a1b2c3'), foreign] }));
  const specOf = (trial, stage) => trialSpec({ id: 'e', cap: CAP }, trial, stage);

  expect(JSON.stringify(specOf(own, 'work'))).not.toMatch(/0a1b2c3|judge/);
  expect(JSON.stringify(specOf(own, 'grading'))).toContain('judge');
  expect(specOf(own, 'work')).toMatchObject({
    repo: { checks: [{ run: 'lint' }] },
    hooks: { afterCreate: 'make' },
    sandbox: { image: { dockerfile: 'Dockerfile' } },
  });
  expect(specOf(other, 'work')).toMatchObject({
    repo: { checks: [] },
    hooks: { afterCreate: null },
    sandbox: { image: null },
  });
});

describe('an output folder', () => {
  const begun = { cases: [caseNamed('x')], variants: ['a.md'], trialsEach: 2 };
  async function resume(change) {
    const folder = new OutputFolder(scratchDir());
    folder.saveResults(resultsFor(await planOf(begun), FRESH, CAP));
    return folder.resultsFor(await planOf({ ...begun, ...change }));
  }

  it('takes more cases, variants and trials', async () => {
    const more = { cases: ['w', 'x'].map(caseNamed), variants: ['b.md', 'a.md'], trialsEach: 3 };
    expect(await resume(more)).toMatchObject({ id: FRESH.id });
  });

  it.each([
    [{ cases: [{ ...caseNamed('x'), hash: 'new' }] }, 'the case x has changed'],
    [{ cases: [caseNamed('y')] }, 'the case x is left out'],
    [{ yaml: 'budget: { run_steps: 9 }' }, 'the variant a has changed'],
    [{ variants: ['b.md'] }, 'the variant a is left out'],
    [{ trialsEach: 1 }, 'it was begun with --trials 2'],
  ])('refuses to mix results (%#)', async (change, reason) => {
    await expect(resume(change)).rejects.toThrow(`cannot go on, since ${reason}.`);
  });

  it("leaves another program's results alone", async () => {
    const folder = new OutputFolder(scratchDir());
    folder.write('results.json', '{"tests": 3}');
    const plan = await planOf(begun);
    expect(() => folder.resultsFor(plan)).toThrow("is not an evaluation's results");
  });
});
