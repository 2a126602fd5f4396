// The oracles see an object as a flat map of fields, and share no code with the drafts that they judge.

export type Path = readonly (string | { name: string })[];

/** Each leaf by an id such as `spec/items/[web]/image`. A Secret's data is decoded. */
export type Fields = ReadonlyMap<string, string>;

export const idOf = (path): string =>
  path.map((segment) => (typeof segment === 'object' ? `[${segment.name}]` : segment)).join('/');

export const isWithin = (id: string, outer: string): boolean =>
  id.startsWith(outer) && (id.length === outer.length || id[outer.length] === '/');

/** True when one of the two holds the other, wherever the server keeps them. */
export const overlap = (a: string, b: string): boolean =>
  isWithin(stored(a), stored(b)) || isWithin(stored(b), stored(a));

/** A list or a file is written whole, whichever of its fields changed. */
export function sharesRegion(a: string, b: string): boolean {
  return (
    overlap(a, b) || ['spec/items', 'data/file'].some((whole) => isWithin(a, whole) && isWithin(b, whole))
  );
}

/** The id that says which of two items comes first, such as `spec/items/log<web`. */
export const isOrder = (id: string): boolean => id.includes('<');

/** Where the server keeps a field. */
export const stored = (id: string): string => (id.startsWith('stringData') ? `data${id.slice(10)}` : id);

const known = new WeakMap<object, Fields>();

/** The fields of a frozen object, apart from those that only the server sets. */
export function fieldsOf(object): Fields {
  let fields = known.get(object);
  if (!fields) {
    const { metadata, data, stringData, spec } = object;
    const found = new Map<string, string>();
    collect(metadata.labels, 'metadata/labels', found);
    collect(metadata.annotations, 'metadata/annotations', found);
    collect(metadata.finalizers?.join(), 'metadata/finalizers', found);
    collect(stringData, 'stringData', found);
    collect(spec, 'spec', found);
    collect(data, 'data', found, object.kind === 'Secret');
    known.set(object, (fields = found));
  }
  return fields;
}

/** Adds the leaves of a value. */
export function collect(value, id: string, into: Map<string, string>, encoded = false): void {
  if (value === undefined || value === null) return;
  // Each setting of a file is a field of its own.
  if (typeof value === 'string' && value.includes('\n')) {
    for (const [, key, text] of value.matchAll(/^(\w+)=(.*)$/gm)) into.set(`${id}/${key}`, text);
  } else if (typeof value !== 'object') into.set(id, encoded ? decode(value) : value);
  else if (!Array.isArray(value)) {
    for (const key in value) collect(value[key], `${id}/${key}`, into, encoded);
  } else {
    value.forEach((item, index) => {
      collect(item, `${id}/[${item.name}]`, into);
      for (const { name } of value.slice(0, index)) {
        const sorted = name < item.name;
        into.set(sorted ? `${id}/${name}<${item.name}` : `${id}/${item.name}<${name}`, String(sorted));
      }
    });
  }
}

/** What a draft would store: `stringData` wins over `data`. */
export function asStored(draft: Fields): Fields {
  let fields: Map<string, string> | undefined;
  for (const id of draft.keys()) {
    if (id !== stored(id)) (fields ??= new Map(draft)).set(stored(id), draft.get(id)!).delete(id);
  }
  return fields ?? draft;
}

/** The ids at which two objects differ. */
export function differences(a: Fields, b: Fields): string[] {
  const ids: string[] = [];
  if (a === b) return ids;
  for (const [id, value] of a) if (b.get(id) !== value) ids.push(id);
  for (const id of b.keys()) if (!a.has(id)) ids.push(id);
  return ids;
}

/** The ids of the two items whose order this is. */
export function itemsOf(orderId: string): string[] {
  const at = orderId.lastIndexOf('/');
  const names = orderId.slice(at + 1).split('<');
  return names.map((name) => `${orderId.slice(0, at)}/[${name}]/name`);
}

export function valueAt(object, path: Path) {
  const step = (parent, segment) =>
    typeof segment === 'string' ? parent?.[segment] : parent?.find(({ name }) => name === segment.name);
  return path.reduce(step, object);
}

export const encode = (text: string): string => Buffer.from(text).toString('base64');

/** Encodes a text, or each value of a map. */
export function encodeAll(value) {
  if (typeof value !== 'object') return value === undefined ? value : encode(value);
  return Object.fromEntries(Object.entries(value).map(([key, text]) => [key, encode(text as string)]));
}

export const decode = (base64: string): string => Buffer.from(base64, 'base64').toString();

/** The place of a version in the cluster's history, also when it is spelled opaquely. */
export const ordinal = (object): number => Number(object.metadata.resourceVersion.replace('v', ''));
