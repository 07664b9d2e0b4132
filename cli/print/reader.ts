/** Other commands exit when their reader does, as `head` will, or `tee` at Ctrl-C. This is for one with work to undo first. */
export function readerLeft(): AbortSignal {
  const left = new AbortController();
  process.stdout.removeAllListeners('error').on('error', () => left.abort());
  return left.signal;
}
