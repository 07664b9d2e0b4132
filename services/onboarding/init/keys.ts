import { appendFile, chmod, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { type Environment, environmentOf, variableIn } from '../../../config/environment.ts';
import type { Checkouts } from '../../../core/ports/checkouts.ts';
import type { Settings } from '../../../core/settings.ts';
import type { Dialogue } from './dialogue.ts';

/** Where each key comes from, and what it must be allowed to do. */
export const KEY_SOURCES: Record<string, string> = {
  LINEAR_API_KEY: 'linear.app/settings/account/security, with Read and Write',
  GITHUB_TOKEN: 'github.com/settings/tokens/new, with the scope repo',
  OPENAI_API_KEY: 'platform.openai.com/api-keys',
};

/** The variables that a start would read. */
export function variablesNeeded({ tracker, repos, models }: Settings, env: Environment): string[] {
  const secrets = [
    'apiKey' in tracker ? tracker.apiKey : null,
    'token' in tracker ? tracker.token : null,
    ...repos.map(({ forge }) => ('token' in forge ? forge.token : null)),
    models.default?.apiKey,
  ];
  const forModel = models.default ? [] : [env.has('OPENAI_BASE_URL') ? 'DROVER_MODEL' : 'OPENAI_API_KEY'];
  return [...new Set(secrets.flatMap((secret) => variableIn(secret?.ref) ?? [])), ...forModel];
}

/** The variables that are set, in the environment or the `.env` beside the workflow, and the keys that are typed in. */
export class Keys {
  readonly env: Environment;
  readonly file: string;
  /** Null if what is there is not plain text, such as the folder of a Python environment. */
  readonly #text: string | null;
  readonly #dialogue: Dialogue;
  readonly #typed = new Map<string, string>();
  readonly #asked = new Set<string>();

  static async beside(workflow: string, env: NodeJS.ProcessEnv, dialogue: Dialogue): Promise<Keys> {
    const file = join(dirname(workflow), '.env');
    const text = await readFile(file, 'utf8').catch(({ code }) => (code === 'ENOENT' ? '' : null));
    return new Keys(file, text?.includes('\0') ? null : text, env, dialogue);
  }

  private constructor(file: string, text: string | null, env: NodeJS.ProcessEnv, dialogue: Dialogue) {
    this.file = file;
    this.#text = text;
    this.env = environmentOf(env, text ?? '');
    this.#dialogue = dialogue;
  }

  /** Undefined if it is skipped. */
  async ask(name: string): Promise<string | undefined> {
    this.#asked.add(name);
    for (;;) {
      const key = await this.#dialogue.askSecret(`Paste ${name}, or press Enter to skip\nFrom ${KEY_SOURCES[name]}`);
      if (key === '') return undefined;
      if (/^[\w.~+/=:-]+$/.test(key)) {
        this.#typed.set(name, key);
        return key;
      }
      this.#dialogue.warn('Paste the key alone, with no spaces or quotes.');
    }
  }

  forget(name: string): void {
    this.#typed.delete(name);
  }

  /** Asks for the keys that are still missing, and whether to keep them. Returns the way to do as was said. */
  async complete(needed: string[], checkouts: Checkouts): Promise<() => Promise<string[]>> {
    const standing = await checkouts.standingOf(this.file);
    if (this.#text === null || standing === 'tracked') {
      const why = standing === 'tracked' ? 'git tracks it' : 'it is not a plain text file';
      if (this.#dialogue.isAttended) this.#dialogue.warn(`No key is saved in ${this.file}, since ${why}.`);
      return async () => [];
    }
    for (const name of needed) {
      if (name in KEY_SOURCES && !this.env.has(name) && !this.#asked.has(name)) await this.ask(name);
    }
    const names = [...this.#typed.keys()];
    const question = `Save ${names.join(', ')} in ${this.file}?\nOnly you can read it, and git ignores it.`;
    if (names.length === 0 || !(await this.#dialogue.confirm(question, true))) return async () => [];
    return async () => {
      if (standing !== 'ignored') await addLines(join(dirname(this.file), '.gitignore'), ['.env']);
      await appendFile(this.file, '', { mode: 0o600 });
      await chmod(this.file, 0o600);
      await addLines(
        this.file,
        [...this.#typed].map(([name, key]) => `${name}=${key}`),
      );
      this.#dialogue.tell(`Saved in ${this.file}${standing === 'ignored' ? '' : ', which is now in .gitignore'}.`);
      return names;
    };
  }
}

async function addLines(file: string, lines: string[]): Promise<void> {
  const before = await readFile(file, 'utf8').catch(() => '');
  await appendFile(file, `${/[^\n]$/.test(before) ? '\n' : ''}${lines.join('\n')}\n`);
}
