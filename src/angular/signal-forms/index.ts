export { type KrmFieldError, krmRules } from './krm-rules.js';
