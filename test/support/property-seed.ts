import { configureGlobal } from 'fast-check';

// Without a seed, each run tries new cases. CI gives one, so that its verdict depends on the commit alone.
if (process.env.PROPERTY_SEED) configureGlobal({ seed: Number(process.env.PROPERTY_SEED) });
