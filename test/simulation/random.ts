/** A seeded source of choices. */
export function randomFrom(seed: number) {
  let state = seed;
  // A Weyl sequence through a 32-bit mixer, so that neighbouring seeds have nothing in common.
  const next = (): number => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  };
  const below = (limit: number): number => Math.floor(next() * limit);
  return {
    below,
    chance: (probability: number): boolean => next() < probability,
    pick: <const T>(items: readonly T[]): T => items[below(items.length)],
    /** Gives a function that draws by weight. Each seed stresses some choices and leaves others out. */
    mix<T>(choices: readonly (readonly [weight: number, make: () => T])[]): () => T {
      const weights = choices.map(([weight]) => weight * [weight >= 10 ? 1 : 0, 1, 1, 3][below(4)]);
      const total = weights.reduce((sum, weight) => sum + weight);
      return () => {
        let left = next() * total;
        return choices[weights.findIndex((weight) => (left -= weight) < 0)][1]();
      };
    },
  };
}

export type Random = ReturnType<typeof randomFrom>;
