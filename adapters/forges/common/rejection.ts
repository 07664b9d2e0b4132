import { Refusal } from '../../../core/errors.ts';

/** A server understood a request and declined it. */
export class Rejection extends Refusal {
  /** The HTTP status, or the one that a GraphQL error stands for. */
  readonly status: number;
  /** The server's own words. */
  readonly reason: string;

  constructor(service: string, request: string, { status, reason }: Pick<Rejection, 'status' | 'reason'>, fix: string) {
    const concernsAccess = status === 403 || status === 404;
    super(
      `${service} refused ${request}: ${reason}`,
      concernsAccess ? fix : `Put that right on ${service}, then retry.`,
    );
    this.status = status;
    this.reason = reason;
  }
}

export function isRejection(error: unknown, ...statuses: number[]): error is Rejection {
  return error instanceof Rejection && statuses.includes(error.status);
}

/** The result of a request, or null if the server declines it with one of `statuses`. */
export async function unlessRejected<T>(request: Promise<T>, ...statuses: number[]): Promise<T | null> {
  try {
    return await request;
  } catch (error) {
    if (isRejection(error, ...statuses)) return null;
    throw error;
  }
}
