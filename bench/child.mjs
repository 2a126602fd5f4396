// Runs each side of a measurement in a process of its own, and calls its functions.
import { fork } from 'node:child_process';
import { once } from 'node:events';

/** Runs `work` with a function that starts a script of processes/. All that it started end with it. */
export async function withProcesses(work) {
  const children = [];
  const start = (script, nodeFlags = []) => {
    const profile = process.env.BENCH_PROFILE;
    const child = fork(new URL(`processes/${script}.mjs`, import.meta.url), {
      execArgv: [
        '--expose-gc',
        ...nodeFlags,
        ...(profile ? ['--cpu-prof', `--cpu-prof-dir=${profile}`] : []),
      ],
      serialization: 'advanced',
    });
    const exited = once(child, 'exit');
    children.push({ child, exited });
    return async (name, argument) => {
      child.send({ name, argument });
      const [answer] = await Promise.race([once(child, 'message'), exited]);
      if (!answer?.done) throw new Error(`${script} ended during ${name}.`);
      return answer.result;
    };
  };
  try {
    return await work(start);
  } finally {
    for (const { child } of children) if (child.connected) child.disconnect();
    await Promise.all(children.map(({ exited }) => exited));
  }
}

/** Calls one function in a fresh process. */
export const runAlone = (script, name, argument) => withProcesses((start) => start(script)(name, argument));

/** In a child: answers the parent's calls, one at a time, and ends when the parent leaves. */
export function answer(functions) {
  process.on('disconnect', () => process.exit());
  process.on('message', async ({ name, argument }) =>
    process.send({ done: true, result: await functions[name](argument) }),
  );
}

/** Serves on loopback, and returns the origin. */
export async function listen(server) {
  await once(server.listen({ host: '127.0.0.1', port: 0, backlog: 2048 }), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}
