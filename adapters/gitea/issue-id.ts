/**
 * An issue's id for Drover. The API reaches an issue only by its number, and the repository's id keeps that apart from
 * the same number in a repository that the workflow named before.
 */
export function issueIdOf(repositoryId: number, number: number): string {
  return `gitea-${repositoryId}-${number}`;
}

/** Null for an id that is not of this repository. */
export function numberIn(id: string, repositoryId: number): number | null {
  const number = Number(/-(\d+)$/.exec(id)?.[1]);
  return id === issueIdOf(repositoryId, number) && number > 0 ? number : null;
}
