import { useRef, useState } from 'preact/hooks';
import type {
  CommandRequest,
  IssueChanges,
  IssueView,
  MergeRequest,
  NewComment,
  NewIssue,
  NewReview,
} from '../../../api/contract.ts';
import { request } from './api.ts';
import { refresh } from './polling.ts';

/** Resolves once the page shows the result. */
async function send<Reply>(method: 'POST' | 'PATCH', path: string, body: object): Promise<Reply> {
  const reply = await request(path, method, body);
  await refresh();
  return JSON.parse(reply);
}

export const createIssue = (body: NewIssue) => send<IssueView>('POST', '/board/issues', body);
export const changeIssue = (id: string, body: IssueChanges) => send<IssueView>('PATCH', `/board/issues/${id}`, body);
export const comment = (id: string, body: NewComment) => send('POST', `/board/issues/${id}/comments`, body);
export const command = (id: string, body: CommandRequest) => send('POST', `/tasks/${id}/commands`, body);
export const review = (id: string, body: NewReview) => send('POST', `/tasks/${id}/reviews`, body);
export const merge = (id: string, body: MergeRequest) => send('POST', `/tasks/${id}/merge`, body);

/** For a form: it does one thing at a time, and keeps the reason if that fails. */
export function useAttempt() {
  const [state, setState] = useState({ isBusy: false, problem: null as string | null });
  const isUnderWay = useRef(false);

  async function attempt(work: () => Promise<unknown>) {
    if (isUnderWay.current) return;
    isUnderWay.current = true;
    setState({ isBusy: true, problem: null });
    const problem = await work().then(
      () => null,
      (error: Error) => error.message,
    );
    isUnderWay.current = false;
    setState({ isBusy: false, problem });
  }
  return { ...state, attempt };
}
