export type OnProgress = (line: string) => void;

/** Calls for one name that overlap share one piece of work, and all of its progress, however late they join. */
export class SharedWork<Result> {
  readonly #underWay = new Map<string, { result: Promise<Result>; lines: string[]; watchers: Set<OnProgress> }>();

  join(name: string, onProgress: OnProgress, work: (onProgress: OnProgress) => Promise<Result>): Promise<Result> {
    const shared = this.#underWay.get(name);
    if (shared !== undefined) {
      for (const line of shared.lines) onProgress(line);
      shared.watchers.add(onProgress);
      return shared.result;
    }
    const lines: string[] = [];
    const watchers = new Set([onProgress]);
    const tellAll = (line: string) => {
      lines.push(line);
      for (const watcher of watchers) watcher(line);
    };
    const result = work(tellAll).finally(() => this.#underWay.delete(name));
    this.#underWay.set(name, { result, lines, watchers });
    return result;
  }
}
