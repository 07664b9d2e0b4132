import { unescape as percentDecode } from 'node:querystring';
import { Misconfiguration } from '../core/errors.ts';
import type { SecretRef, Secrets } from '../core/settings.ts';
import { type Environment, howToSet, variableIn } from './environment.ts';
import type { Findings } from './findings.ts';
import { type KeyPath, keyName } from './key-path.ts';

export interface WorkflowSecrets extends Secrets {
  /** For redaction: every secret that the workflow refers to and that is set, and the passwords inside them. */
  values(): string[];
}

export function secretsFrom(source: Omit<WorkflowSecrets, 'require'>): WorkflowSecrets {
  return {
    ...source,
    require(secret) {
      const value = source.find(secret);
      if (value !== undefined) return value;
      const name = variableIn(secret.ref);
      throw name === undefined
        ? new Misconfiguration(`The workflow has no value for ${secret.ref}.`, 'Set that key in the workflow file.')
        : new Misconfiguration(`The variable ${name} is not set.`, howToSet(name));
    },
  };
}

/** Takes the secrets out of a workflow as it is read, and gives references in exchange. */
export class SecretKeeper {
  readonly #env: Environment;
  readonly #findings: Findings;
  readonly #literals = new Map<string, string>();
  readonly #values = new Set<string>();

  constructor(env: Environment, findings: Findings) {
    this.#env = env;
    this.#findings = findings;
  }

  /** `written` is `$NAME` or the secret itself. */
  keep(path: KeyPath, written: string): SecretRef {
    const name = variableIn(written);
    if (name === undefined) return this.#keepLiteral(path, written);
    const value = this.#env.get(name);
    if (value !== undefined) this.#remember(value);
    else this.#findings.advise(path, `The variable ${name} is not set. ${howToSet(name)}`);
    return { ref: written };
  }

  keepIfWritten(path: KeyPath, written: string | undefined): SecretRef | null {
    return written === undefined ? null : this.keep(path, written);
  }

  /** Keeps the `user:password` of a URL. */
  keepLogin(path: KeyPath, url: URL): SecretRef {
    // A token may stand as the user, with no password or with this placeholder.
    this.#rememberEncoded(['', 'x-oauth-basic'].includes(url.password) ? url.username : url.password);
    return this.#keepLiteral(path, `${url.username}:${url.password}`);
  }

  secrets(): WorkflowSecrets {
    return secretsFrom({
      find: ({ ref }) => {
        const name = variableIn(ref);
        return name === undefined ? this.#literals.get(ref) : this.#env.get(name);
      },
      values: () => [...this.#values],
    });
  }

  #keepLiteral(path: KeyPath, value: string): SecretRef {
    const ref = keyName(path);
    this.#literals.set(ref, value);
    this.#remember(value);
    return { ref };
  }

  #remember(value: string): void {
    this.#values.add(value);
    if (URL.canParse(value)) this.#rememberEncoded(new URL(value).password);
  }

  #rememberEncoded(password: string): void {
    if (password !== '') this.#values.add(password).add(percentDecode(password));
  }
}
