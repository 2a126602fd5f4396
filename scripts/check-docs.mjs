// Compiles every TypeScript and JavaScript sample in the Markdown files and in the doc comments of src, and follows
// every relative link. Arguments narrow it to paths that begin with them: npm run check:docs -- docs/guides src/store
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { root } from './entries.mjs';

const FENCE = /^```(\w*)\n(.*?)^```$/gms;
const prefixes = process.argv.slice(2);
const pages = listFiles('*.md', ':!api');
const sources = listFiles('src/*.ts');
const read = (path) => readFileSync(join(root, path), 'utf8');
const lineAt = (text, offset) => text.slice(0, offset).split('\n').length;

const problems = [
  ...prefixes.flatMap(unmatchedPrefix),
  ...pages.flatMap(brokenLinks),
  ...sources.flatMap(unfencedExamples),
  ...compileSamples(),
];
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;

function listFiles(...patterns) {
  const listed = execFileSync('git', ['ls-files', '-co', '--exclude-standard', ...patterns], { cwd: root });
  return String(listed)
    .trim()
    .split('\n')
    .filter((path) => prefixes.length === 0 || prefixes.some((prefix) => path.startsWith(prefix)))
    .filter((path) => existsSync(join(root, path)));
}

function unmatchedPrefix(prefix) {
  const found = [...pages, ...sources].some((path) => path.startsWith(prefix));
  return found ? [] : `${prefix}: no page or source file has a path that begins so`;
}

// A source file as Markdown: its comments lose their leading stars, and every line keeps its number.
function markdownOf(path) {
  return path.endsWith('.md') ? read(path) : read(path).replace(/^ *\* ?/gm, '');
}

function unfencedExamples(source) {
  const text = markdownOf(source);
  return [...text.matchAll(/@example(?!.*\n```[tj]s\n)/g)].map(
    ({ index }) => `${source}:${lineAt(text, index)}: an @example must be followed by a ts or js fence`,
  );
}

function brokenLinks(page) {
  const links = read(page)
    .replace(FENCE, '')
    .matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g);
  return [...links].flatMap(([link, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    const found = existsSync(join(root, target)) && (!anchor || anchorsOf(target).includes(anchor));
    return found ? [] : `${page}: the link ${link.slice(1)} leads nowhere`;
  });
}

function anchorsOf(page) {
  const headings = read(page).match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((text) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

// The samples are written inside the package, where 'krm-rx' resolves to the built entries as it does for users.
function compileSamples() {
  const folder = join(root, '.cache/samples');
  rmSync(folder, { recursive: true, force: true });
  const origins = new Map();
  for (const page of [...pages, ...sources]) {
    const text = markdownOf(page);
    for (const { 1: language, 2: code, index } of text.matchAll(FENCE)) {
      if (!['ts', 'tsx', 'js'].includes(language)) continue;
      // A sample that begins with a file name in a comment can be imported by the others on its page.
      const name = /^\/\/ ([\w./-]+\.tsx?)\n/.exec(code)?.[1] ?? `sample-${index}.${language}`;
      const file = join(folder, page, name);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, code);
      origins.set(file, { page, line: lineAt(text, index) + 1 });
    }
  }

  const { options } = ts.convertCompilerOptionsFromJson(
    {
      strict: true,
      target: 'ES2022',
      module: 'Preserve',
      jsx: 'react-jsx',
      moduleDetection: 'force',
      types: ['node'],
      checkJs: true,
      skipLibCheck: true,
      noEmit: true,
    },
    root,
  );
  const diagnostics = ts.getPreEmitDiagnostics(ts.createProgram([...origins.keys()], options));
  console.log(
    `Compiled ${origins.size} samples from ${pages.length} pages and ${sources.length} source files.`,
  );
  return diagnostics.map(({ file, start, messageText }) => {
    const origin = origins.get(file?.fileName);
    const place = origin ? `${origin.page}:${origin.line + lineAt(file.text, start) - 1}` : file?.fileName;
    return `${place}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`;
  });
}
