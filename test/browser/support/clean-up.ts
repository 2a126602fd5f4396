/** Collects steps of cleaning up. `run` takes them in reverse, and one that fails does not stop the others. */
export function cleanUpStack() {
  const steps: (() => unknown)[] = [];
  return {
    defer: (step: () => unknown) => void steps.unshift(step),
    async run() {
      const errors: unknown[] = [];
      for (const step of steps.splice(0)) {
        try {
          await step();
        } catch (error) {
          errors.push(error);
        }
      }
      if (errors.length > 0) throw errors[0];
    },
  };
}
