import { defineConfig } from 'tsup';

// tsup sets baseUrl, which TypeScript 6 deprecates.
const dts = { compilerOptions: { ignoreDeprecations: '6.0' } };

export default defineConfig([
  {
    entry: {
      index: 'src/index.ts',
      yaml: 'src/yaml/index.ts',
      'text-merge': 'src/text-merge/index.ts',
      testing: 'src/testing/index.ts',
      'testing-msw': 'src/testing/msw.ts',
      host: 'src/host/index.ts',
      angular: 'src/angular/index.ts',
      'angular-signal-forms': 'src/angular/signal-forms/index.ts',
    },
    format: ['esm', 'cjs'],
    target: 'es2022',
    splitting: true,
    // Rollup's pass joins the many imports of rxjs into one.
    treeshake: true,
    clean: ['!bundle.*', '!cli.js'],
    dts,
  },
  { entry: { cli: 'src/cli/main.ts' }, format: 'esm', target: 'es2022', splitting: false },
  {
    entry: { bundle: 'src/bundle.ts' },
    format: 'esm',
    target: 'es2022',
    platform: 'browser',
    noExternal: ['rxjs'],
    minify: true,
    esbuildOptions(options) {
      // This condition selects the build of rxjs that needs no ES5 helpers.
      options.conditions = ['es2015'];
    },
  },
]);
