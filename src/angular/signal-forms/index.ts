/**
 * Rules for Angular's Signal Forms. It is an entry of its own because it imports `@angular/forms`.
 *
 * @module krm-rx/angular/signal-forms
 */

export { type KrmFieldError, krmRules } from './krm-rules.js';
