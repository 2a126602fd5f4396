import { runAlone, withProcesses } from '../child.mjs';
import { atMost, figure, median, pairedRounds } from '../measure.mjs';

const FRAME_MS = 1000 / 60;
const TENTH_OF_A_FRAME_MS = FRAME_MS / 10;
const SETTING = ['data', 'setting-2500'];
const VARIABLE = ['template', 'spec', 'containers', 0, 'env', 500, 'value'];
const IMAGE = ['spec', 'template', 'spec', 'containers', 0, 'image'];

export const keystroke = (rounds) =>
  withProcesses(async (start) => {
    const typing = async (resource, count, path, options) => {
      const origin = await start('api-server')('serve', { resource, count });
      return () => runAlone('typist', 'type', { origin, resource, path, ...options });
    };
    const sides = {
      ConfigMap: await typing('configmaps', 1, SETTING),
      'Deployment among 20': await typing('deployments', 20, IMAGE),
      'Deployment among 20,000': await typing('deployments', 20_000, IMAGE),
      'Keyed list': await typing('podtemplates', 1, VARIABLE, { keyed: true }),
      '5,000 edits': await typing('configmaps', 1, SETTING, { allEdited: true }),
    };
    const results = await pairedRounds(rounds, sides);
    const [configMap, few, many, keyedList, manyEdits] = Object.keys(sides).map((side) =>
      results.map((round) => round[side].medianMs),
    );
    const growth = many.map((ms, round) => ms / few[round]);
    return {
      targets: [
        atMost('Keystroke: 1 MiB ConfigMap of 5,000 keys', configMap, TENTH_OF_A_FRAME_MS, 'ms'),
        atMost('Keystroke: Deployment among 20,000', many, TENTH_OF_A_FRAME_MS, 'ms'),
        atMost('Keystroke: among 20,000, of that among 20', growth, 1.25),
        atMost('Keystroke: keyed list of 1,000 items', keyedList, FRAME_MS, 'ms'),
        atMost('Keystroke: draft of 5,000 edits', manyEdits, FRAME_MS, 'ms'),
      ],
      notes: Object.keys(sides).map(
        (side) => `${side}: p99 ${figure(median(results, (round) => round[side].p99Ms))} ms`,
      ),
    };
  });
