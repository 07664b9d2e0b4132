/** Tells whether two sentences of review ask for the same thing. It goes by English words alone, with no model. */

import type { Token } from 'marked';
import { blocksOf } from '../text/markdown.ts';
import { TOPICS, type Topic } from './topics.ts';

/** Longer text is left out whole. Cutting it could leave part of a secret, which no redaction would find. */
const LONGEST_COMMENT = 10_000;
const LONGEST_SENTENCE = 300;

/** Two sentences match if they share this much of the shorter one's terms, and this much of the longer one's. */
const OF_SHORTER = 0.6;
const OF_LONGER = 0.3;

function words(list: string): Set<string> {
  return new Set(list.split(/\s+/));
}

/** The next term after one of these is wanted, or is not. */
const FOR = words('use using prefer add always keep put');
const AGAINST = words('not never no avoid remove delete drop stop without instead rather over replace');

const ASKING = new Set([
  ...FOR,
  ...AGAINST,
  ...words(`please should must need needs missing forgot could can shall let ensure make move rename extract wrap
    belongs belong deprecated convention only`),
]);
const PRAISE =
  /\b(?:lgtm|nice(?:ly)?|great|neat|awesome|excellent|perfect|thanks|thank you|good (?:job|catch|work)|looks? (?:good|fine)|well done|no need)\b/;
/** A sentence that begins with a bare word may be an order. One that begins "Tested" or "Works" is a report. */
const MAYBE_A_VERB = /^(?:nit\W+)?(\p{L}+)(?<!ed|ing|ly|[^s]s)\s/iu;

/** These say nothing of what is asked: grammar, courtesy, and the business of any pull request. */
const FILLER = new Set(
  [
    ...ASKING,
    ...words(`a about above after again all already also an and another any anything are as at be because been before being
    below bit but by did do does doing done each else etc even ever every everywhere for from get go goes going got had has
    have here how i if in into is it its just like little maybe me more most much my new now of off on once one ones or
    other our out own per quite really same see seems since so some something still such sure than that the their them
    then there these they thing things think this those through to too up us used uses very via want was way we well
    were what when where which while who why will with would yet you your
    actually better bad correct directly good minor nit ok okay proper properly right small sorry wrong
    address agent approve approved branch bug change check ci code comment commit conflict
    drover fail failure feedback file fix issue line look main master merge pass pr problem pull push ready rebase repo request resolve retry revert review ship suggestion take test
    try typo update work remaining rest otherwise first few couple left inline`),
  ].map(stem),
);

const SYNONYMS = new Map(
  [
    'function method func fn',
    'parameter param argument arg',
    'configuration config setting',
    'dependency dependencies dep package library lib',
    'environment env',
    'database db',
    'error exception',
    'directory folder dir',
    'message msg',
    'variable var',
    'helper util utility utilities',
    'date timestamp datetime',
    'translate translation i18n localize localise',
    'validate validation',
    'log logging logger',
    'annotation hint',
    'license licence',
    'store save persist',
  ].flatMap((group) => group.split(' ').map((word) => [stem(word), stem(group.split(' ', 1)[0] ?? '')] as const)),
);

/** A common request, or else the terms of a sentence, each with whether it is wanted (1), unwanted (-1) or just named. */
export type Ask = { topic: Topic } | { terms: Map<string, number>; names: Set<string> };

function spoken(token: Token): string[] {
  if (token.type === 'list') return token.items.flatMap((item: Token) => spoken(item));
  if (token.type === 'list_item') return (token.tokens ?? []).flatMap(spoken);
  return token.type === 'paragraph' || token.type === 'text' ? [token.text] : [];
}

function withoutKeys(text: string): string {
  return text.replace(/[\w+=-]{24,}/g, (run) => (/\d/.test(run) ? '[redacted]' : run));
}

/** A comment's own sentences, without what it quotes or shows as a block of code, or anything that looks like a key. */
export function sentencesOf(markdown: string): string[] {
  if (markdown.length > LONGEST_COMMENT) return [];
  return blocksOf(markdown)
    .flatMap(spoken)
    .flatMap((text) => text.split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs)\.)\s+|\n(?=\s*[\p{Lu}@/])/u))
    .map((sentence) => withoutKeys(sentence).replace(/\s+/g, ' ').trim())
    .filter((sentence) => sentence !== '' && sentence.length <= LONGEST_SENTENCE);
}

function stem(word: string): string {
  const singular = word.replace(/ies$/, 'y').replace(/(?<=\w{2}[^su])s$/, '');
  return singular.replace(/(?<=\w{3})(?:ing|ed|e)$/, '').replace(/(?<=\w{2})(\p{L})\1$/u, '$1');
}

function isFiller(word: string): boolean {
  return FILLER.has(stem(word));
}

/** Addresses, mentions and commands are gone, and contractions are spelled out. */
function plain(sentence: string): string {
  return sentence
    .replace(/https?:\S+|(?<![\w`])[@/][\w-]+|\[redacted\]/g, ' ')
    .replace(/\bcan(?:['’]t|not)\b/gi, 'cannot')
    .replace(/\bwon['’]t\b/gi, 'will not')
    .replace(/\bdont\b/gi, 'do not')
    .replace(/n['’]t\b/gi, ' not')
    .replace(/['’](?:s|d|ll|re|ve|m)\b/gi, '');
}

const TOKEN = /`([^`]+)`|[\p{L}\p{N}_]+(?:[.-][\p{L}\p{N}_]+)*|[,;:]/gu;

function termsOf(text: string): Ask | null {
  const [terms, names] = [new Map<string, number>(), new Set<string>()];
  let stance = 0;
  let isAsking = !isFiller(MAYBE_A_VERB.exec(text.trim())?.[1]?.toLowerCase() ?? 'the');
  for (const [token, code] of text.matchAll(TOKEN)) {
    const word = (code ?? token).toLowerCase().replace(/\(\)$/, '');
    const isName = code !== undefined || /\p{Ll}\p{Lu}|[\p{L}\p{N}]{2}[._]\p{L}{2}/u.test(token);
    isAsking ||= !isName && ASKING.has(word);
    if (/^[,;:]$/.test(token)) stance = 0;
    else if (!isName && AGAINST.has(word)) stance = -1;
    else if (!isName && FOR.has(word)) stance ||= 1;
    else if (isName || (!isFiller(word) && /\p{L}.|.\p{L}/u.test(word))) {
      const term = SYNONYMS.get(stem(word)) ?? stem(word);
      if (!terms.get(term)) terms.set(term, stance);
      if (isName) names.add(term);
      stance = 0;
    }
  }
  const saysEnough = terms.size > 1 || [...names].some((name) => terms.get(name));
  return isAsking && saysEnough ? { terms, names } : null;
}

/** None for a sentence that praises, only describes, or asks for nothing in particular. */
export function asksIn(sentence: string): Ask[] {
  // In "Looks good, but add a test", the request is what follows the praise.
  const whole = plain(sentence);
  const text = PRAISE.test(whole.toLowerCase()) ? (/\b(?:but|just|please)\b.*/i.exec(whole)?.[0] ?? '') : whole;
  const lower = text.toLowerCase().replaceAll('`', '').trim();
  const topics = TOPICS.filter(({ asks, unless }) => asks.test(lower) && !unless?.test(lower));
  return topics.length > 0 ? topics.map((topic) => ({ topic })) : [termsOf(text) ?? []].flat();
}

export function isSameAsk(a: Ask, b: Ask): boolean {
  if ('topic' in a || 'topic' in b) return 'topic' in a && 'topic' in b && a.topic === b.topic;
  const agreement = (term: string) => (a.terms.get(term) ?? 0) * (b.terms.get(term) ?? 0);
  const shared = [...a.terms.keys()].filter((term) => b.terms.has(term));
  if (shared.some((term) => agreement(term) < 0)) return false;
  if (shared.some((term) => agreement(term) > 0 && (a.names.has(term) || b.names.has(term)))) return true;
  const sizes = [a.terms.size, b.terms.size];
  return shared.length >= Math.max(2, OF_SHORTER * Math.min(...sizes), OF_LONGER * Math.max(...sizes));
}
