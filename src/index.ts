// Each folder lists what it makes public.
export * from './json/public.js';
export * from './api/public.js';
export * from './streams/public.js';
export * from './store/public.js';
export * from './draft/public.js';
export * from './editor/public.js';
export * from './objects/public.js';
