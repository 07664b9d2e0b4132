import { Misconfiguration, Refusal } from '../../../core/errors.ts';

export const SERVICE = 'GitHub';

export const TOKEN_FIX =
  'Set `forge.token` under `repos` to a valid token that can write to the contents and pull requests of the repository. With `forge.app_id`, give the app those permissions.';

/** GitHub does not know who is asking. */
export class Unauthorized extends Misconfiguration {
  /** GitHub's own words. */
  readonly reason: string;

  constructor(reason: string) {
    super('GitHub does not accept the token. It may have expired.', TOKEN_FIX);
    this.reason = reason;
  }
}

/** GitHub understood a request and declined it. */
export class Rejection extends Refusal {
  /** The HTTP status, or the one that a GraphQL error stands for. */
  readonly status: number;
  /** GitHub's own words. */
  readonly reason: string;

  constructor(status: number, request: string, reason: string) {
    const concernsAccess = status === 403 || status === 404;
    super(`GitHub refused ${request}: ${reason}`, concernsAccess ? TOKEN_FIX : 'Put that right on GitHub, then retry.');
    this.status = status;
    this.reason = reason;
  }
}

export function isRejection(error: unknown, ...statuses: number[]): error is Rejection {
  return error instanceof Rejection && statuses.includes(error.status);
}

/** The result of a request, or null if GitHub declines it with one of `statuses`. */
export async function unlessRejected<T>(request: Promise<T>, ...statuses: number[]): Promise<T | null> {
  try {
    return await request;
  } catch (error) {
    if (isRejection(error, ...statuses)) return null;
    throw error;
  }
}

export function missingRepository(repo: string): Misconfiguration {
  return new Misconfiguration(
    `GitHub has no repository ${repo} that this token can see.`,
    'Check `url`, `forge.repo` and `forge.api_url` under `repos`. If they are right, give `forge.token` or the app access to it.',
  );
}
