export interface IssueRef {
  /** `owner/name`, in lower case. */
  repo: string;
  number: number;
}

/** `owner.name.number`. An owner's name has no dot, so it can be read back. */
export function idOf({ repo, number }: IssueRef): string {
  return `${repo.toLowerCase().replace('/', '.')}.${number}`;
}

/** Null for an id that another board made. */
export function refOf(id: string): IssueRef | null {
  const [, owner, name, number] = /^([\w-]+)\.([\w.-]+)\.([1-9]\d{0,8})$/.exec(id) ?? [];
  return number === undefined ? null : { repo: `${owner}/${name}`, number: Number(number) };
}

/** `app-12`, or `other.app-12` where the repository's name alone could be taken for another's. */
export function identifierOf({ repo, number }: IssueRef, boardOwner: string): string {
  const [owner, name = ''] = repo.toLowerCase().split('/');
  const isPlain = owner === boardOwner.toLowerCase() && !name.includes('.');
  return `${isPlain ? '' : `${owner}.`}${name}-${number}`;
}
