import type { Authority } from '../authority.ts';

export interface AcceptedAudit {
  /** Epoch milliseconds. */
  at: number;
  authority: Authority;
}

/** Keeps the last audit that the operator accepted. */
export interface Audits {
  accepted(): Promise<AcceptedAudit | null>;
  accept(audit: AcceptedAudit): Promise<void>;
}
