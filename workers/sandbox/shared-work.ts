export type OnProgress = (line: string) => void;

/** Calls for one name that overlap share one piece of work, and its progress. */
export class SharedWork<Result> {
  readonly #underWay = new Map<string, { result: Promise<Result>; watchers: Set<OnProgress> }>();

  join(name: string, onProgress: OnProgress, work: (onProgress: OnProgress) => Promise<Result>): Promise<Result> {
    const shared = this.#underWay.get(name);
    if (shared !== undefined) {
      shared.watchers.add(onProgress);
      return shared.result;
    }
    const watchers = new Set([onProgress]);
    const tellAll = (line: string) => {
      for (const watcher of watchers) watcher(line);
    };
    const result = work(tellAll).finally(() => this.#underWay.delete(name));
    this.#underWay.set(name, { result, watchers });
    return result;
  }
}
