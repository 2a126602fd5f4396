// `npm run start:angular`: serves the Angular console.
import { serveExample } from './serve-example.mjs';

await serveExample('angular-console', ['--pods', '10000']);
