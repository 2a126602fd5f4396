// `npm start`: serves the editor page.
import { serveExample } from './serve-example.mjs';

await serveExample('native-editor');
