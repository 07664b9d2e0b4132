const PATIENCE_MS = 15_000;

/** Resolves at the first request to stop. A second one, or a shutdown that hangs, ends the process: that is safe. */
export function shutdownSignal(): Promise<void> {
  return new Promise((resolve) => {
    let firstAt: number | undefined;
    const onSignal = () => {
      // npm passes on the Ctrl-C that the terminal has sent to this process already.
      if (firstAt !== undefined && Date.now() - firstAt > 500) process.exit(1);
      firstAt ??= Date.now();
      setTimeout(() => process.exit(1), PATIENCE_MS).unref();
      resolve();
    };
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, onSignal);
  });
}

/** `shutdownSignal`, for code that takes an abort signal. */
export function interruption(): AbortSignal {
  const interrupted = new AbortController();
  void shutdownSignal().then(() => interrupted.abort());
  return interrupted.signal;
}
