/** One service's allowance of requests, shared by every caller in every process. */
export interface RateBudget {
  /** Call before each request. Throws an `Outage` with `retryAt` while the service must be left alone. */
  admit(): Promise<void>;
  /** Leaves the service alone until this time, in epoch milliseconds. */
  pauseUntil(time: number): Promise<void>;
}
