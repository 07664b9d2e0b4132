const NAMES = ['control-1', 'control-2', 'worker-1', 'worker-2', 'worker-3'];

/** Drover's processes. Each start gets an empty disk, and a worker gets no board key and a model key of its own. */
export async function startFleet(world) {
  const lives = [];
  const members = NAMES.map((name) => {
    const [role] = name.split('-');
    const modelKey = `sk-key-of-${name}`;
    const env = role === 'worker' ? { MODEL_KEY: modelKey, LINEAR_API_KEY: undefined } : {};
    const member = {
      name,
      role,
      modelKey,
      process: null,
      async start() {
        member.process = await world.start({ role, env }).catch((error) => {
          // Drover refuses to start without Redis, and whatever supervises it tries again.
          if (!/Redis at .* cannot be reached/.test(error.message)) throw error;
          return null;
        });
        if (member.process) lives.push({ name, process: member.process });
        else await member.start();
      },
    };
    return member;
  });
  await Promise.all(members.map((member) => member.start()));

  return {
    members,
    /** The processes that ended by themselves. */
    crashes: () =>
      lives
        .filter(({ process }) => process.child.exitCode !== null)
        .map(({ name, process }) => `${name} exited with status ${process.child.exitCode}: ${process.stderr}`),
    log: () => lives.map(({ name, process }) => `# ${name}\n${process.stdout}${process.stderr}`).join('\n'),
  };
}
