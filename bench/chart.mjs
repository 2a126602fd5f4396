// Draws each client's CPU time and heap as bars, with a line of panels for each workload.
import { figure, mebibytes } from './measure.mjs';

const MEASURES = [
  { title: 'CPU time', key: 'cpuMs', print: (ms) => `${figure(ms / 1000)} s` },
  { title: 'retained heap', key: 'heapBytes', print: mebibytes },
];
const PANEL = { width: 400, height: 186, label: 100, bar: 200, line: 28 };

function panel({ name, costs }, { title, key, print }, column, row) {
  const largest = Math.max(...costs.map((cost) => cost[key]));
  const bars = costs.flatMap((cost, index) => {
    const y = 14 + index * PANEL.line;
    const width = Math.round((cost[key] / largest) * PANEL.bar);
    const fill = cost.client.startsWith('krm-rx') ? '#0b62d6' : '#a5adb8';
    return [
      `<text y="${y + 15}">${cost.client}</text>`,
      `<rect x="${PANEL.label}" y="${y}" width="${width}" height="20" fill="${fill}"/>`,
      `<text x="${PANEL.label + width + 8}" y="${y + 15}">${print(cost[key])}</text>`,
    ];
  });
  return [
    `<g transform="translate(${20 + column * PANEL.width} ${66 + row * PANEL.height})">`,
    `<text font-weight="bold">${name}: ${title}</text>`,
    ...bars,
    '</g>',
  ];
}

/** An SVG of these workloads' costs. */
export function chart(workloads) {
  const [width, height] = [20 + MEASURES.length * PANEL.width, 50 + workloads.length * PANEL.height];
  const caption = 'List 10,000 objects, then apply 20,000 events. Shorter is better.';
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img" font-family="sans-serif" font-size="14" fill="#1f2328">`,
    `<title>${caption}</title>`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    `<text x="20" y="30" font-size="16">${caption}</text>`,
    ...workloads.flatMap((workload, row) =>
      MEASURES.flatMap((measure, column) => panel(workload, measure, column, row)),
    ),
    '</svg>\n',
  ].join('\n');
}
