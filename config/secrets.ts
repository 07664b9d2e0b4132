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
      throw missing(secret);
    },
  };
}

function missing({ ref, audience }: SecretRef): Misconfiguration {
  const name = variableIn(ref);
  if (name !== undefined) return new Misconfiguration(`The variable ${name} is not set.`, howToSet(name));
  if (audience === undefined) {
    return new Misconfiguration(`The workflow has no value for ${ref}.`, 'Set that key in the workflow file.');
  }
  return new Misconfiguration(
    `The workflow no longer has the secret that ${ref} held for ${audience}.`,
    'Put it back, or start a new run, which takes the settings as they are now.',
  );
}

/** Takes the secrets out of a workflow as it is read, and gives references in exchange. */
export class SecretKeeper {
  readonly #env: Environment;
  readonly #findings: Findings;
  readonly #literals: (SecretRef & { value: string })[] = [];
  readonly #values = new Set<string>();

  constructor(env: Environment, findings: Findings) {
    this.#env = env;
    this.#findings = findings;
  }

  /** `written` is `$NAME` or the secret itself. `audience` is where it is sent, when other keys decide that. */
  keep(path: KeyPath, written: string, audience?: string): SecretRef {
    const name = variableIn(written);
    if (name === undefined) return this.#keepLiteral(path, written, audience);
    const value = this.#env.get(name);
    if (value !== undefined) this.#remember(value);
    else this.#findings.advise(path, `The variable ${name} is not set. ${howToSet(name)}`);
    return { ref: written };
  }

  keepIfWritten(path: KeyPath, written: string | undefined, audience?: string): SecretRef | null {
    return written === undefined ? null : this.keep(path, written, audience);
  }

  /** Keeps the `user:password` of a URL. */
  keepLogin(path: KeyPath, url: URL): SecretRef {
    // A token may stand as the user, with no password or with this placeholder.
    this.#rememberEncoded(['', 'x-oauth-basic'].includes(url.password) ? url.username : url.password);
    return this.#keepLiteral(path, `${url.username}:${url.password}`, url.origin + url.pathname);
  }

  secrets(): WorkflowSecrets {
    return secretsFrom({
      find: (secret) => {
        const name = variableIn(secret.ref);
        return name === undefined ? this.#findLiteral(secret) : this.#env.get(name);
      },
      values: () => [...this.#values],
    });
  }

  #keepLiteral(path: KeyPath, value: string, audience: string | undefined): SecretRef {
    const secret = { ref: keyName(path), ...(audience !== undefined && { audience }) };
    this.#literals.push({ ...secret, value });
    this.#remember(value);
    return secret;
  }

  /** An entry that has moved within its list is still found, by its audience. */
  #findLiteral({ ref, audience }: SecretRef): string | undefined {
    const unnumbered = (key: string) => key.replace(/\[\d+\]/g, '');
    const alike = this.#literals.filter(
      (each) => each.audience === audience && unnumbered(each.ref) === unnumbered(ref),
    );
    return (alike.find((each) => each.ref === ref) ?? alike[0])?.value;
  }

  #remember(value: string): void {
    const url = URL.canParse(value) ? new URL(value) : null;
    // Many repositories mention redis://localhost:6379, and the agent must be able to read them.
    const isOpenRedis = url?.protocol.startsWith('redis') && url.password === '' && url.search === '';
    if (!isOpenRedis) this.#values.add(value);
    if (url) this.#rememberEncoded(url.password);
  }

  #rememberEncoded(password: string): void {
    if (password !== '') this.#values.add(password).add(percentDecode(password));
  }
}
