import { parseArgs } from 'node:util';

/** The cluster that the command serves. */
type ClusterChoice =
  | { readonly type: 'demo'; readonly pods: number }
  | { readonly type: 'kubeconfig'; readonly file: string; readonly context: string | undefined };

/** The settings of `krm-rx serve`. */
export interface ServeOptions {
  readonly cluster: ClusterChoice;
  readonly port: number;
  readonly www: string | undefined;
  readonly nativeSecrets: boolean;
}

const OPTIONS = {
  demo: { type: 'boolean' },
  pods: { type: 'string' },
  kubeconfig: { type: 'string' },
  context: { type: 'string' },
  port: { type: 'string' },
  www: { type: 'string' },
  'native-secrets': { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
} as const;

const MAX_PODS = 100_000;

/** Reads the command line, or throws an error whose message says what to change. */
export function parseArguments(args: readonly string[]): ServeOptions | 'help' {
  const { values, positionals } = parse(args);
  const [command, stray] = positionals;
  if (values.help || args.length === 0 || command === 'help') return 'help';
  if (command !== 'serve') throw usage(command ? `Unknown command "${command}"` : 'The command is missing');
  if (stray !== undefined) throw usage(`Unexpected argument "${stray}"`);
  const { demo = false, kubeconfig: file, context, pods, www } = values;
  for (const [name, value] of Object.entries(values)) if (value === '') throw usage(`--${name} is empty`);
  if (demo === (file !== undefined)) throw usage('Choose one cluster: --demo or --kubeconfig FILE');
  if (demo && context !== undefined) throw usage('--context goes with --kubeconfig');
  if (!demo && pods !== undefined) throw usage('--pods goes with --demo');
  return {
    cluster:
      file === undefined
        ? { type: 'demo', pods: wholeNumber('pods', pods ?? '12', MAX_PODS) }
        : { type: 'kubeconfig', file, context },
    port: wholeNumber('port', values.port ?? '8001', 65_535),
    www,
    nativeSecrets: values['native-secrets'] ?? false,
  };
}

function parse(
  args: readonly string[],
): ReturnType<typeof parseArgs<{ options: typeof OPTIONS; allowPositionals: true }>> {
  try {
    return parseArgs({ args: [...args], options: OPTIONS, allowPositionals: true });
  } catch (error) {
    // Only the first sentence of Node's message is about this command.
    throw usage((error as Error).message.replace(/\.\s.*/s, ''));
  }
}

function wholeNumber(name: string, text: string, most: number): number {
  if (/^\d+$/.test(text) && Number(text) <= most) return Number(text);
  throw usage(`--${name} must be a whole number from 0 to ${most}, in digits alone, but is "${text}"`);
}

function usage(problem: string): Error {
  return new Error(`${problem}. See krm-rx serve --help.`);
}
