import type { Environment } from '../environment.ts';
import type { Findings } from '../findings.ts';
import type { SecretKeeper } from '../secrets.ts';

/** What turning written values into settings needs. After an error, the settings are only placeholders. */
export interface Context {
  /** The workflow file's folder. */
  folder: string;
  env: Environment;
  findings: Findings;
  keeper: SecretKeeper;
}
