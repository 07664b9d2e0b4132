/** Something of Drover's own that takes up room on this machine, and that nothing seems to need. */
export interface Leftover {
  /** Fit for a log: "the image NAME". */
  name: string;
  /** False if it turns out to be in use, or another process got there first. */
  remove(): Promise<boolean>;
}

/** Both are epoch milliseconds. */
export interface Cutoffs {
  /** Work that has given no sign of life since then was cut short. */
  abandoned: number;
  /** Caches from before then have had their time. */
  expired: number;
}
