// `npm start`: serves the editor page, whose build needs no declaration files.
import { serveExample } from './serve-example.mjs';

process.env.KRM_RX_SKIP_TYPES = '1';
await serveExample('native-editor');
