import { posix } from 'node:path';
import type { AgentSession } from '../../../core/ports/agent.ts';
import { entriesOf, type JournalEntry } from '../../../core/run/journal.ts';
import { codeBlock, paragraphs } from '../../../core/text/markdown.ts';
import type { Letter } from './adapter.ts';
import { messageIn, recapOf } from './recap.ts';

const PLANNING =
  'For now you are only planning: study the code, and change no file. Give your plan to `finish` as its summary, saying what you will change, where, and how you will test it. A person will approve it or ask for changes.';

/** An approval waits for the agent to make the call again, which only the agent can do in its own tools. */
function approval({ approvedAction, runEntries }: AgentSession): string | null {
  const isSpent = entriesOf(runEntries, 'ruling').some(({ data }) => data.spent?.grant === approvedAction?.grant);
  if (!approvedAction || isSpent) return null;
  return paragraphs(
    'This needed approval, so it has not run. A person has now approved it, once. If it is still wanted, make exactly this call again:',
    codeBlock(approvedAction.subject),
  );
}

/**
 * Brings the journal's messages to the agent, and knows which of them it has read. An agent may drop what it is handed
 * in the middle of a turn, so that counts as read only once it shows in a request to the model.
 */
export class Mail {
  readonly #session: AgentSession;
  readonly #folder: string;
  /** How many of the session's entries the agent has been sent, and how many it has read. */
  #sent: number;
  #read: number;
  /** How many it will have read once it goes on from the answer to its last `ask` or `finish`. */
  #answered = 0;
  #steered: { mark: string; upTo: number }[] = [];
  #collected: Promise<void> = Promise.resolve();

  constructor(session: AgentSession, folder: string, remembered: number) {
    this.#session = session;
    this.#folder = folder;
    this.#sent = remembered;
    this.#read = remembered;
  }

  /** How many entries come before the first message that the agent has not read. */
  get known(): number {
    const { entries } = this.#session;
    const unread = entries.slice(this.#read).findIndex(messageIn);
    return unread < 0 ? entries.length : this.#read + unread;
  }

  get hasUnread(): boolean {
    return this.known < this.#session.entries.length;
  }

  /** An unread aside gives it nothing to do. Besides, a program may cause the same one at every start. */
  get hasWork(): boolean {
    return this.#session.entries.slice(this.#read).some((entry) => entry.type !== 'aside' && messageIn(entry));
  }

  /** The turn's prompt: all that the agent does not remember. */
  opening(): Promise<Letter> {
    const session = this.#session;
    const recap = recapOf(session.entries, this.#read);
    const entries = this.#sendUnread();
    this.#read = this.#sent;
    return this.#letter(entries, recap, session.spec.purpose === 'plan' && PLANNING, approval(session));
  }

  /** The unread messages, for an answer that the agent is waiting for. A script may exit without a look at that. */
  async unread(): Promise<string | null> {
    this.#read = Math.max(this.#read, this.#answered);
    await this.#collect();
    if (!this.hasUnread) return null;
    const entries = this.#sendUnread();
    this.#answered = this.#sent;
    return (await this.#letter(entries, ...entries.map((entry) => messageIn(entry)?.text ?? null))).text;
  }

  /** The messages that have not been sent yet, for the turn in progress. */
  async unsent(): Promise<Letter | null> {
    await this.#collect();
    const entries = this.#session.entries.slice(this.#sent);
    const texts = entries.flatMap((entry) => messageIn(entry)?.text ?? []);
    this.#sent += entries.length;
    if (texts.length === 0) return null;
    const mark = `(drover-message-${this.#sent})`;
    this.#steered.push({ mark, upTo: this.#sent });
    return this.#letter(entries, ...texts, mark);
  }

  /** Takes note of what a request to the model holds. */
  noticeIn(request: string): void {
    this.#read = Math.max(this.#read, this.#answered);
    while (this.#steered[0] && request.includes(this.#steered[0].mark)) {
      this.#read = this.#steered[0].upTo;
      this.#steered.shift();
    }
  }

  /** One at a time, since two takers would each remove as many notes as they saw. */
  #collect(): Promise<void> {
    this.#collected = this.#collected.then(() => this.#session.takeNotes());
    return this.#collected;
  }

  #sendUnread(): JournalEntry[] {
    const entries = this.#session.entries.slice(this.#read);
    this.#sent = this.#read + entries.length;
    this.#steered = [];
    return entries;
  }

  async #letter(entries: JournalEntry[], ...texts: (string | null | false)[]): Promise<Letter> {
    const images: Letter['images'] = [];
    const paths: string[] = [];
    for (const { name, mediaType } of entries.flatMap((entry) => messageIn(entry)?.images ?? [])) {
      const path = posix.join(this.#folder, 'images', `${name.replace(/\W/g, '-')}.${posix.basename(mediaType)}`);
      const bytes = paths.includes(path) ? null : await this.#session.kept(name);
      if (!bytes) continue;
      await this.#session.sandbox.writeFile(path, bytes);
      images.push({ mediaType, base64: Buffer.from(bytes).toString('base64') });
      paths.push(path);
    }
    return { text: paragraphs(...texts, paths.length > 0 && `The images are in: ${paths.join(', ')}`), images };
  }
}
