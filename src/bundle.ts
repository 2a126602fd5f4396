// The entry of the single-file build, for pages without a bundler. rxjs is compiled into it.
export * from './index.js';
