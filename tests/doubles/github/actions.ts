import { timestamp } from './hub.ts';

const STATES = { approve: 'APPROVED', request_changes: 'CHANGES_REQUESTED', comment: 'COMMENTED' };

/** What people and CI do on GitHub, and what they see there. */
export function actionsOn(hub) {
  function pull(number) {
    hub.sync();
    if (!hub.pull(number)) throw new Error(`There is no pull request ${number}.`);
    return hub.pull(number);
  }

  function findReview(id) {
    const holder = hub.pulls.find(({ reviews }) => reviews.some((review) => review.id === id));
    return [pull(holder.number), holder.reviews.find((review) => review.id === id)];
  }

  function stateOf(verdict) {
    if (!STATES[verdict]) throw new Error(`A verdict is one of ${Object.keys(STATES)}, not ${verdict}.`);
    return STATES[verdict];
  }

  return {
    /** Comments are given as people see them, without a hidden first line. */
    pulls() {
      hub.sync();
      return hub.pulls.map(view);
    },

    /** Opens a pull request for each branch, and returns their numbers. */
    open(...branches) {
      hub.sync();
      return branches.map((branch) => hub.open({ branch }).number);
    },

    editBody: (number, body) => hub.update(pull(number), { body }),
    close: (number) => hub.update(pull(number), { state: 'closed' }),
    reopen: (number) => hub.update(pull(number), { state: 'open' }),

    /** Merges it as a person would, or as the merge queue does when its turn comes. */
    merge(number, { deleteBranch = false } = {}) {
      hub.merge(pull(number), hub.settings.mergeMethods[0]);
      if (deleteBranch) hub.git.deleteBranch(hub.pull(number).branch);
    },

    comment: (number, body, { by = 'reviewer' } = {}) => hub.comment(pull(number), by, body).id,

    /** A comment is `{ path, line, body }`, or `{ replyTo, body }` with the id of a thread. */
    review(number, { verdict = 'comment', body = '', comments = [], by = 'reviewer', pending = false }) {
      const review = hub.draftReview(pull(number), by, body, comments);
      if (!pending) hub.submitReview(hub.pull(number), review, stateOf(verdict));
      return review.id;
    },
    submitReview: (id, verdict) => hub.submitReview(...findReview(id), stateOf(verdict)),
    dismissReview(id) {
      const [holder, review] = findReview(id);
      review.state = 'DISMISSED';
      hub.update(holder);
    },

    /** Deletes a comment of either kind. */
    deleteComment(number, id) {
      const { comments, inline } = pull(number);
      const others = (comment) => comment.id !== id;
      hub.update(hub.pull(number), { comments: comments.filter(others), inline: inline.filter(others) });
    },

    /**
     * Adds a check run, as a job of GitHub Actions unless `app` names another. Earlier runs of the same name stay on
     * the commit. A null `conclusion` is a run in progress, and a job with no `log` is one whose log has expired.
     */
    setCheck(sha, { app = 'github-actions', workflow = 'CI', ...run }) {
      hub.checkRuns.push({ id: hub.nextId(), sha, app, workflow, startedAt: timestamp(), ...run });
    },
    setStatus(sha, status) {
      const others = hub.statuses.filter((each) => each.sha !== sha || each.name !== status.name);
      hub.statuses = [...others, { id: hub.nextId(), sha, ...status }];
    },

    /** Takes `approvals`, `requiredChecks`, `mergeQueue`, `upToDate` and `mergeMethods`, for every base branch. */
    protect: (rules) => void Object.assign(hub.protection, rules),
    setPermission: (login, permission) => void Object.assign(hub.permissions, { [login]: permission }),

    /** While true, pull requests go on describing their old heads, as they do for a while after a push. */
    setLagging(lagging) {
      hub.sync();
      hub.lagging = lagging;
    },
  };
}

function view({ number, title, body, draft, state, queued, branch, base, headSha, ...pull }) {
  const said = (comment) => ({ by: comment.by, body: comment.body.replace(/^<!--.*?-->\s*/, '') });
  const inline = pull.inline.filter(({ review }) => review.state !== 'PENDING');
  const threads = inline
    .filter(({ replyTo }) => replyTo === undefined)
    .map(({ id, path, line }) => {
      const comments = inline.filter((comment) => (comment.replyTo ?? comment.id) === id).map(said);
      return { path, line, comments };
    });
  const talk = { requestedReviewers: [...pull.requestedReviewers], comments: pull.comments.map(said), threads };
  return { number, title, body, draft, state, queued, branch, base, headSha, ...talk };
}
