// @vitest-environment jsdom
import { testRendering } from './support/rendering.js';
import { provideZonelessChangeDetection } from '@angular/core';

testRendering(provideZonelessChangeDetection());
