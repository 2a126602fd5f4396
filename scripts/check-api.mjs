// Compares the built declarations with the reports in api/. With --update, writes the reports instead.
import { Extractor, ExtractorConfig } from '@microsoft/api-extractor';
import { mkdirSync, readFileSync } from 'node:fs';
import { entries, root } from './entries.mjs';

const update = process.argv.includes('--update');
const quiet = { logLevel: 'none' };
mkdirSync(`${root}api`, { recursive: true });

for (const { name, types } of entries) {
  const reportFileName = `${name.replaceAll('/', '-')}.api.md`;
  const compilerOptions = {
    target: 'ES2022',
    module: 'ESNext',
    moduleResolution: 'bundler',
    skipLibCheck: true,
  };
  const config = ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: `${root}package.json`,
    configObject: {
      projectFolder: root,
      mainEntryPointFilePath: types,
      newlineKind: 'lf',
      compiler: { overrideTsconfig: { compilerOptions, files: [types] } },
      apiReport: {
        enabled: true,
        reportFileName,
        reportFolder: `${root}api`,
        reportTempFolder: `${root}.cache/api`,
        // A type that is reachable without being exported can break a program all the same.
        includeForgottenExports: true,
      },
      messages: { extractorMessageReporting: { default: quiet }, tsdocMessageReporting: { default: quiet } },
    },
  });
  const { succeeded, apiReportChanged } = Extractor.invoke(config, {
    localBuild: update,
    printApiReportDiff: !update,
    messageCallback: (message) => (message.handled = message.logLevel === 'info'),
  });

  const report = readFileSync(`${root}.cache/api/${reportFileName}`, 'utf8');
  const code = report.slice(report.indexOf('```')).replace(/\/\*[^]*?\*\/|\/\/.*|'.*?'|".*?"/g, '');
  const problem =
    (!update &&
      apiReportChanged &&
      `differs from api/${reportFileName}. If that is meant, run: npm run api`) ||
    (report.includes('(undocumented)\nexport') && 'has an export without a doc comment') ||
    (!succeeded && 'could not be analysed') ||
    (/\bany\b/.test(code) && 'has `any` in its types');
  console.log(`${name}: ${problem || 'matches its report'}`);
  if (problem) process.exitCode = 1;
}
