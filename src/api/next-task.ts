interface Host {
  readonly scheduler?: { yield?: () => Promise<void> };
}

/**
 * Lets a browser paint and take input before long work goes on. It gives `undefined` where there is no
 * `scheduler.yield`. A timer is no substitute, because a hidden tab runs as few as one a minute.
 */
export function nextTask(): Promise<void> | undefined {
  return (globalThis as Host).scheduler?.yield?.();
}
