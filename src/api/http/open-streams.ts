// A browser opens six connections to an HTTP/1.1 origin, for all its tabs together. With five streams here, one
// more in any other tab leaves none for a write.
const CROWDED = 5;

let open = 0;

/** Counts a stream that holds an HTTP connection, until the function that this returns is called. */
export function countStream(): () => void {
  open++;
  return () => {
    open--;
  };
}

/** A sentence to add to a timeout's message, where the open streams may be its cause. */
export function crowdingHint(): string {
  if (open < CROWDED) return '';
  return (
    ` ${open} streams are open, and a browser has six HTTP/1.1 connections to an origin, so the request may have ` +
    'waited for one. Use HTTP/2, or carry the streams over WebSockets.'
  );
}
