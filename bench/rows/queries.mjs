import { runAlone } from '../child.mjs';
import { atMost, figure, median, pairedRounds } from '../measure.mjs';

const microsOf = (results, side) => figure(median(results, (round) => round[side].micros));
const ratios = (results, side, other) => results.map((round) => round[side].micros / round[other].micros);

export async function query(rounds) {
  const side = (client, count) => () => runAlone('querier', 'window', { client, count, events: 25_000 });
  const sides = {
    'krm-rx at 100,000': side('krm-rx', 100_000),
    'krm-rx at 10,000': side('krm-rx', 10_000),
    'TanStack DB at 100,000': side('TanStack DB', 100_000),
  };
  const results = await pairedRounds(rounds, sides);
  const [many, few, peer] = Object.keys(sides);
  return {
    targets: [
      atMost("A change under a window, of TanStack DB's", ratios(results, many, peer), 1),
      atMost('A change under a window: at 100,000, of that at 10,000', ratios(results, many, few), 2),
    ],
    notes: Object.keys(sides).map((name) => {
      const openMs = figure(median(results, (round) => round[name].openMs));
      return `${name}: ${microsOf(results, name)} µs for a change, ${openMs} ms to open the query`;
    }),
  };
}

export async function scopes(rounds) {
  const side = (scopes) => () => runAlone('querier', 'merged', { count: 30_000, scopes, events: 5000 });
  const results = await pairedRounds(rounds, { many: side(300), one: side(1) });
  return {
    targets: [atMost('An event in 300 scopes, of that in one', ratios(results, 'many', 'one'), 2)],
    notes: [`${microsOf(results, 'many')} µs in 300 scopes, ${microsOf(results, 'one')} µs in one`],
  };
}
