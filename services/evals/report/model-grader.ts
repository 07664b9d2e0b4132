/** Asks a model for its opinion of each trial, and pays for each opinion once. */

import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Outage, Refusal } from '../../../core/errors.ts';
import { gradingPrompt, RUBRIC, verdictIn, type Work } from '../../../core/eval/graders/model-verdict.ts';
import type { TrialResult } from '../../../core/eval/result.ts';
import { type Model, type ModelRequest, Overflow } from '../../../core/ports/model.ts';
import { NO_SPEND, type Spend, spendOf } from '../../../core/run/budget.ts';
import { estimateTokens } from '../../../core/run/tokens.ts';
import { backoffMs, pause } from '../../../support/backoff.ts';
import { digest } from '../../../support/digest.ts';
import type { ModelLabel, UsageReport } from './report.ts';

/** A larger window is not filled, since that would cost more than many a trial. */
const MOST_TOKENS = 64_000;
const MOST_OUTPUT_TOKENS = 8_000;
const TRIES = 3;
/** After this many trials in a row, the fault is taken to be the provider's, and no more is asked. */
const MOST_FAILURES = 3;
const CALLS_AT_ONCE = 4;

const UNUSED: UsageReport = { input_tokens: 0, output_tokens: 0, usd: 0 };

export interface ModelGraderParts {
  /** Whoever passes it holds it to the evaluation's cap, and it throws a `Refusal` when there is no room. */
  model: Model;
  /** Where its verdicts are kept, for a resumed evaluation to find. */
  folder: string;
  /** Once it has aborted, only the verdicts that were kept are given. */
  signal: AbortSignal;
}

export interface Judgement {
  label: ModelLabel;
  usage: UsageReport;
}

const notJudged = (reason: string): ModelLabel => ({ verdict: 'not_judged', reason, concerns: [] });

export class ModelGrader {
  /** On this occasion, so not for the verdicts that were kept. */
  readonly spent: Spend = { ...NO_SPEND };
  readonly #parts: ModelGraderParts;
  /** Why each of the latest trials got no reply. */
  #failures: string[] = [];

  constructor(parts: ModelGraderParts) {
    this.#parts = parts;
  }

  get callsAtOnce(): number {
    return Math.min(CALLS_AT_ONCE, this.#parts.model.slots?.count ?? Infinity);
  }

  /** A reply is kept even if it is no verdict, since it was paid for. Where there was none, a resume asks again. */
  async judge(trial: TrialResult, work: Work): Promise<Judgement> {
    const { model, folder } = this.#parts;
    const file = join(folder, `${digest([model.name, RUBRIC, trial.case, trial.variant, trial.number, work])}.json`);
    const kept: Judgement | null = await readFile(file, 'utf8')
      .then(JSON.parse)
      .catch(() => null);
    if (kept?.label && kept.usage) return kept;

    const judgement = this.#failures[MOST_FAILURES - 1] ?? (await this.#ask(work));
    this.#failures = typeof judgement === 'string' ? [...this.#failures, judgement] : [];
    if (typeof judgement === 'string') return { label: notJudged(judgement), usage: UNUSED };
    await mkdir(folder, { recursive: true });
    await writeFile(file, JSON.stringify(judgement));
    return judgement;
  }

  /** Returns the reason if there was no reply. */
  async #ask(work: Work): Promise<Judgement | string> {
    const { model, signal } = this.#parts;
    let window = Math.min(model.contextWindow ?? MOST_TOKENS, MOST_TOKENS);
    for (let tries = 1; ; tries++) {
      if (signal.aborted) return 'The evaluation was interrupted.';
      const maxOutputTokens = Math.min(MOST_OUTPUT_TOKENS, Math.floor(window / 4));
      const prompt = gradingPrompt(work, window - maxOutputTokens);
      if (!prompt) return `The context window of ${model.name} is too small.`;
      try {
        return await this.#call({ ...prompt, tools: [], maxOutputTokens, cacheKey: 'drover-grader' }, work);
      } catch (error) {
        if (signal.aborted) continue;
        if (!(error instanceof Outage || error instanceof Refusal)) throw error;
        if (tries >= TRIES || !(error instanceof Outage || error instanceof Overflow)) return error.message;
        if (error instanceof Overflow) window = Math.floor((estimateTokens(prompt) + maxOutputTokens) / 2);
        else await pause(backoffMs(tries), signal);
      }
    }
  }

  async #call(request: ModelRequest, { entries }: Work): Promise<Judgement> {
    const { model, signal } = this.#parts;
    const { message, usage, truncated } = await model.complete(request, signal);
    const used = usage ?? {
      inputTokens: estimateTokens(request),
      cachedTokens: 0,
      outputTokens: estimateTokens(message),
    };
    const cost = spendOf(used, model.price);
    this.spent.tokens += cost.tokens;
    this.spent.usd += cost.usd;
    return {
      label: verdictIn(message.text, entries) ?? notJudged(`The reply was ${truncated ? 'cut off' : 'not a verdict'}.`),
      usage: { input_tokens: used.inputTokens, output_tokens: used.outputTokens, usd: model.price && cost.usd },
    };
  }
}
