import { useKept } from '../../lib/kept.ts';

/** `sha` is the commit whose line it is about. */
export interface LineComment {
  path: string;
  line: number;
  sha: string;
  body: string;
}

export type Draft = ReturnType<typeof useDraft>;

export const keyOf = ({ sha, path, line }: Omit<LineComment, 'body'>) => `${sha}:${path}:${line}`;

/** A review that has not been sent. It is saved as it is typed. */
export function useDraft(identifier: string) {
  const [body, setBody] = useKept(`review:${identifier}`, '');
  const [comments, setComments] = useKept<Record<string, LineComment>>(`line-comments:${identifier}`, {});
  return {
    body,
    setBody,
    comments,
    write: (comment: LineComment) => setComments({ ...comments, [keyOf(comment)]: comment }),
    discard(comment: LineComment) {
      const { [keyOf(comment)]: _, ...rest } = comments;
      setComments(rest);
    },
    clear() {
      setBody(null);
      setComments(null);
    },
  };
}
