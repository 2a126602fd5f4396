const DECIMAL = /^[1-9]\d*$/;

/**
 * True when version `a` provably came before `b`. Only plain decimals have an order. They are compared by
 * length and then as text, because they can exceed what a number holds.
 */
export function isOlder(a: string, b: string): boolean {
  return (a.length === b.length ? a < b : a.length < b.length) && DECIMAL.test(a) && DECIMAL.test(b);
}

/** True when version `a` is `b`, or provably later. */
export function isAtLeast(a: string, b: string): boolean {
  return a === b || isOlder(b, a);
}
