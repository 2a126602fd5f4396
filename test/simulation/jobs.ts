import { once } from 'node:events';
import { Worker, parentPort } from 'node:worker_threads';
import { campaign } from './campaign.js';
import { enumerate } from './enumeration/enumerate.js';

const TASKS = { campaign, enumerate };

type Tasks = typeof TASKS;

// Nearly all that a run allocates dies with it, so a large young generation saves most of the collecting.
const resourceLimits = { maxYoungGenerationSizeMb: 96 };

/** Calls a task once for each of `inputs`, on `jobs` threads that run this same bundle. */
export async function inParallel<Name extends keyof Tasks>(
  name: Name,
  inputs: Parameters<Tasks[Name]>[],
  jobs: number,
  onResult: (result: ReturnType<Tasks[Name]>, input: Parameters<Tasks[Name]>) => void,
): Promise<void> {
  const waiting = [...inputs];
  const work = async (): Promise<void> => {
    const worker = new Worker(new URL(import.meta.url), { resourceLimits });
    for (let input = waiting.shift(); input; input = waiting.shift()) {
      worker.postMessage({ name, input });
      onResult((await once(worker, 'message'))[0], input);
    }
    await worker.terminate();
  };
  await Promise.all(Array.from({ length: Math.min(jobs, inputs.length) }, work));
}

/** In a thread: does the tasks that it is sent. */
export function serveTasks(): void {
  // Faults make errors by the thousand. A failure is played again on the main thread, with its stack.
  Error.stackTraceLimit = 0;
  parentPort!.on('message', ({ name, input }) => parentPort!.postMessage(TASKS[name](...input)));
}
