// Installs the libraries that the benchmark compares with.
import { installIn } from './install-in.mjs';

installIn('bench/peers');
