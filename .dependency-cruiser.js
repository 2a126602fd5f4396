// Each folder of src may import only from the folders after it.
const layers = [
  'cli',
  'angular',
  'yaml',
  'text-merge',
  'testing',
  'host',
  'objects',
  'editor',
  'draft',
  'store',
  'streams',
  'api',
  'json',
];
const core = layers.slice(layers.indexOf('objects'));
const folders = (names) => `^src/(${names.join('|')})/`;

export default {
  forbidden: [
    ...layers.slice(1).map((layer, index) => ({
      name: `${layer}-imports-downwards`,
      severity: 'error',
      from: { path: folders([layer]) },
      to: { path: [folders(layers.slice(0, index + 1)), '^src/(index|bundle)\\.ts$'] },
    })),
    {
      name: 'core-needs-only-rxjs',
      severity: 'error',
      from: { path: [folders(core), '^src/(index|bundle)\\.ts$'] },
      to: { pathNot: [folders(core), '^src/index\\.ts$', 'node_modules/rxjs/'] },
    },
    {
      name: 'pure-folders-use-no-rxjs',
      severity: 'error',
      from: { path: folders(['draft', 'json']) },
      to: { path: 'node_modules/rxjs/' },
    },
    {
      name: 'angular-needs-only-core-and-common',
      severity: 'error',
      from: { path: folders(['angular']), pathNot: folders(['angular/signal-forms']) },
      to: {
        path: ['node_modules/', folders(['angular/signal-forms'])],
        pathNot: 'node_modules/(rxjs|@angular/(core|common))/',
      },
    },
    {
      name: 'signal-forms-needs-only-core-and-forms',
      severity: 'error',
      from: { path: folders(['angular/signal-forms']) },
      to: { path: 'node_modules/', pathNot: 'node_modules/@angular/(core|forms)/' },
    },
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
