export interface Clock {
  /** Epoch milliseconds. */
  now(): number;
  /** Milliseconds from some start, leaving out the time for which this process was frozen or its machine slept. */
  awake(): number;
}
