/** A Web Storage in memory. While `failure` is set, writing throws it. */
export function memoryStorage(entries = {}) {
  const items = new Map<string, string>(Object.entries(entries));
  return {
    items,
    failure: undefined as Error | undefined,
    get length() {
      return items.size;
    },
    key: (index) => [...items.keys()][index] ?? null,
    getItem: (name) => items.get(name) ?? null,
    setItem(name, value) {
      if (this.failure) throw this.failure;
      items.set(name, value);
    },
    removeItem: (name) => void items.delete(name),
  };
}
