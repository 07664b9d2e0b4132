import type { ModelSettings } from '../../core/settings.ts';
import { isOpenAi } from './client.ts';
import type { Problem } from './problem.ts';

/** The ways in which "OpenAI-compatible" providers differ, as far as they are known for one model. */
export interface Dialect {
  capName: 'max_tokens' | 'max_completion_tokens';
  /** The greatest output cap that the provider takes. */
  maxOutputTokens: number;
  takesCacheKey: boolean;
  takesStreamOptions: boolean;
  takesInclude: boolean;
  takesReplay: boolean;
  /** Mistral's models take only call ids of nine characters, and no user message after a tool result or another. */
  isMistral: boolean;
  /** Proxies for Claude need `tools`, even an empty list, whenever the history holds calls. */
  isClaude: boolean;
}

/** A change that should get a rejected request accepted. */
export interface Adjustment {
  change: Partial<Dialect>;
  /** It holds for every call to this model, not only for this conversation as it stands. */
  lasting: boolean;
}

/** With less room than this for a reply, the conversation has outgrown the window. */
const LEAST_USEFUL_CAP = 1024;
const CAUTIOUS_CAP = 4096;

const NAMES_THE_CAP = /max[_ ]?(completion|output|new)?[_ ]?tokens/i;
const SAYS_TOO_LARGE = /too (large|big|high)|exceed|at most|(less|greater) than|maximum|range|<=/i;

/** Complaints that the prompt and the cap do not fit together. Each gives the `limit`, and the `input` or the `total`. */
const SHARED_LIMITS = [
  /context length is (?<limit>\d+).*?requested (?:about )?(?<total>\d+) tokens/is,
  /context length is (?<limit>\d+).*?(?<input>\d+) input tokens/is,
  /context limit: (?<input>\d+) \+ \d+ > (?<limit>\d+)/i,
  /must be <= (?<limit>\d+)\. Given: (?<input>\d+)/i,
  /request too large.*?limit (?<limit>\d+), requested (?<total>\d+)/is,
];

export function guessDialect(settings: ModelSettings): Dialect {
  return {
    capName: isOpenAi(settings) ? 'max_completion_tokens' : 'max_tokens',
    maxOutputTokens: Number.POSITIVE_INFINITY,
    takesCacheKey: isOpenAi(settings),
    takesStreamOptions: true,
    takesInclude: true,
    takesReplay: true,
    isMistral: /(mi|magi|mini|dev|code)stral/i.test(settings.name),
    isClaude: /claude/i.test(settings.name),
  };
}

/** What to change after a request with the output cap `asked` met `problem`. Null when no change would help. */
export function adjustmentFor(problem: Problem, dialect: Dialect, asked: number): Adjustment | null {
  const { status, message } = problem;
  const room = roomForOutput(message, asked);
  if (room !== null) {
    return room >= LEAST_USEFUL_CAP && room < asked ? { change: { maxOutputTokens: room }, lasting: false } : null;
  }
  if (status !== 400 && status !== 422) return null;

  if (dialect.capName === 'max_tokens' && /(use|instead).*max_completion_tokens/i.test(message)) {
    return { change: { capName: 'max_completion_tokens' }, lasting: true };
  }
  if (dialect.takesStreamOptions && message.includes('stream_options')) {
    return { change: { takesStreamOptions: false }, lasting: true };
  }
  if (dialect.takesInclude && /['"`]include['"`]|encrypted.content.*not supported/i.test(message)) {
    return { change: { takesInclude: false }, lasting: true };
  }
  // Encrypted reasoning is bound to an account, so a change of key leaves earlier turns unreadable.
  if (dialect.takesReplay && /encrypted.content|reasoning_(content|details)/i.test(message)) {
    return { change: { takesReplay: false }, lasting: false };
  }
  const cap = NAMES_THE_CAP.test(message) ? allowedCap(message, asked) : null;
  return cap === null ? null : { change: { maxOutputTokens: cap }, lasting: true };
}

function roomForOutput(message: string, asked: number): number | null {
  const found = SHARED_LIMITS.map((pattern) => pattern.exec(message)?.groups).find(Boolean);
  if (!found) return null;
  return Number(found.limit) - (found.input ? Number(found.input) : Number(found.total) - asked);
}

function allowedCap(message: string, asked: number): number | null {
  // Digits that are part of a name, such as a model's date, are not limits.
  const numbers = message.match(/(?<![\w.-])\d+(,\d{3})*(?![\w-])/g) ?? [];
  const stated = numbers.map((digits) => Number(digits.replaceAll(',', '')));
  const limits = stated.filter((limit) => limit >= LEAST_USEFUL_CAP && limit < asked);
  if (limits.length > 0) return Math.max(...limits) - (/exclusive/i.test(message) ? 1 : 0);
  return asked > CAUTIOUS_CAP && SAYS_TOO_LARGE.test(message) ? CAUTIOUS_CAP : null;
}
