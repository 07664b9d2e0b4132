import type { ApiFailure } from '../data/api.ts';
import { Sentence } from '../text/markdown.tsx';
import { Empty, Loading } from '../ui/states.tsx';

export function NotFound({ message }: { message: string }) {
  return (
    <Empty icon="search" title="Not found">
      <p>{message}</p>
      <a class="button" href="/">
        Go to the board
      </a>
    </Empty>
  );
}

/** Stands in for what has not been read yet. */
export function Pending({ failure }: { failure: ApiFailure | undefined }) {
  if (!failure) return <Loading />;
  if (failure.status === 404) return <NotFound message={failure.message} />;
  return (
    <Empty icon="alert" tone="bad" title="This could not be loaded">
      <p>
        <Sentence text={failure.message} /> The page keeps trying.
      </p>
    </Empty>
  );
}
