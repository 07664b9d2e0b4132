import type { Board } from './board.ts';
import type { Forge } from './forge.ts';

/** The services that control talks to, as the workflow in force describes them. */
export interface Outside {
  board(): Board;
  /** Throws a `Refusal` if the workflow no longer lists the repository. */
  forge(repoUrl: string): Forge;
  /** Posts to `notify.url`, if there is one. */
  notify(text: string): Promise<void>;
}
