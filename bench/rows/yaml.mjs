import { runAlone } from '../child.mjs';
import { atMost, figure, median, pairedRounds } from '../measure.mjs';

const FRAME_MS = 1000 / 60;

export async function yaml(rounds) {
  const typing = (keys) => () => runAlone('yaml-typist', 'type', { keys });
  const results = await pairedRounds(rounds, { small: typing(4000), large: typing(40_000) });
  const perByte = ({ parsesMs, bytes }) => parsesMs / bytes;
  const each = (read) => results.map(read);
  const note = (side) => {
    const of = (name) => figure(median(results, (round) => round[side][name]));
    return `${of('bytes')} bytes: ${of('parsesMs')} ms, ${of('brokenMs')} ms when it does not parse; p95 ${of('p95Ms')} ms`;
  };
  return {
    targets: [
      atMost(
        'YAML keystroke: CPU at 100 kB',
        each(({ small }) => small.parsesMs),
        FRAME_MS,
        'ms',
      ),
      atMost(
        'YAML keystroke: the same, leaving text that does not parse',
        each(({ small }) => small.brokenMs),
        FRAME_MS,
        'ms',
      ),
      atMost(
        'YAML keystroke: CPU per byte at 1 MB, of that at 100 kB',
        each(({ small, large }) => perByte(large) / perByte(small)),
        1.5,
      ),
    ],
    notes: [note('small'), note('large')],
  };
}
