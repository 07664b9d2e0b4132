/** A site's verbs for pull requests, on the GitHub double. */
export function githubPulls(github, api) {
  const pull = async (identifier) => {
    const { branch } = await api('GET', `/tasks/${identifier}`);
    return github.pulls().findLast((each) => each.branch === branch);
  };
  return {
    review: async (identifier, review) => github.review((await pull(identifier)).number, { by: 'reviewer', ...review }),
    async pull(identifier) {
      const { comments, threads, ...fields } = await pull(identifier);
      const repliesIn = (list, inThread) =>
        list.filter(({ by }) => ['owner', github.app.login].includes(by)).map(({ body }) => ({ inThread, body }));
      return {
        ...fields,
        replies: [...threads.flatMap((thread) => repliesIn(thread.comments, true)), ...repliesIn(comments, false)],
      };
    },
    failCi(sha, { name, error }) {
      github.setCheck(sha, { name, conclusion: 'failure', step: 'Check', log: `Checking\nError: ${error}\n` });
    },
  };
}
