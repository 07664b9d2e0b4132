import { useEffect, useMemo, useState } from 'preact/hooks';
import type { EventPage } from '../../../api/contract.ts';
import { Timeline } from '../run/steps/timeline.ts';
import { type ApiFailure, request } from './api.ts';
import { poll } from './polling.ts';
import type { Resource } from './resource.ts';

/** A run's steps, which grow until it `isOver`. They appear together, so that a link finds its step. */
export function useTimeline(id: string | null, isOver: boolean): Resource<Timeline> {
  const timeline = useMemo(() => new Timeline(), [id]);
  const [resource, setResource] = useState<Resource<Timeline>>({});

  useEffect(() => {
    if (id === null) return;
    const stop = poll(async () => {
      try {
        let cursor: number | null = timeline.steps.at(-1)?.seq ?? 0;
        while (cursor !== null) {
          const page: EventPage = JSON.parse(await request(`/runs/${id}/events?cursor=${cursor}`));
          if (page.events.length > 0) timeline.add(page.events);
          cursor = page.next;
        }
        setResource({ data: timeline });
        if (isOver) stop();
      } catch (error) {
        setResource(({ data }) => ({ data, failure: error as ApiFailure }));
      }
    });
    return stop;
  }, [id, isOver, timeline]);

  return resource;
}
