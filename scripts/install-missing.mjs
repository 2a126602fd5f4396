// Installs the locked dependencies when one is missing, so that a fresh clone needs only Node.
import { installIn } from './install-in.mjs';

installIn('.');
