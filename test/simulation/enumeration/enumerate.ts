import { judge } from '../run.js';
import { RULES } from '../verdict.js';
import { type Setting, Story } from './story.js';

/** Both preconditions, with both values of `lateTyping` and with autosave, on one field and on two. */
export const SETTINGS: Setting[] = ([1, 2] as const).flatMap((fields) =>
  (['version', 'fields'] as const).flatMap((precondition): Setting[] => [
    { fields, precondition, lateTyping: 'conflict' },
    { fields, precondition, lateTyping: 'keep' },
    { fields, precondition, autosave: true },
  ]),
);

/** One step of a story: which move it takes, of how many. */
interface Choice {
  taken: number;
  of: number;
}

/**
 * Plays every story of up to `depth` moves. An editor cannot be copied, so each is played from the start, and
 * the choices count up like an odometer. `report` tells the shortest story that breaks a rule.
 */
export function enumerate(
  setting: Setting,
  depth: number,
): { stories: number; failed: number; report: string } {
  const choices: Choice[] = [];
  let shortest: Choice[] | undefined;
  let [stories, failed] = [0, 0];
  do {
    stories++;
    if (play(setting, depth, choices).violation) {
      failed++;
      if (choices.length < (shortest?.length ?? Infinity)) shortest = structuredClone(choices);
    }
    while (choices.length > 0 && ++choices.at(-1)!.taken === choices.at(-1)!.of) choices.pop();
  } while (choices.length > 0);
  return { stories, failed, report: shortest ? tell(setting, shortest) : '' };
}

/** Follows `choices`, and extends them with the first move of each further step. */
function play(setting: Setting, depth: number, choices: Choice[], trace?: (line: string) => void) {
  return judge((clock, verdict) => {
    const story = new Story(setting, clock, verdict);
    for (let step = 0; step < depth && !verdict.violation; step++) {
      const moves = story.moves();
      if (moves.length === 0) break;
      moves[(choices[step] ??= { taken: 0, of: moves.length }).taken]();
      story.check();
    }
    verdict.trace?.('the network calms down');
    if (!verdict.violation) story.end();
  }, trace);
}

function tell(setting: Setting, choices: Choice[]): string {
  const lines: string[] = [];
  const { rule } = play(setting, choices.length, choices, (line) => lines.push(line)).violation!;
  return [`${JSON.stringify(setting)} breaks: ${RULES[rule]}`, ...lines].join('\n');
}
