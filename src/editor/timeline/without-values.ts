import type { KrmError } from '../../api/error.js';
import { type Path, formatPath } from '../../json/path.js';
import type { TimelineEntry } from './entry.js';

/** The paths of some places, each once, with `*` for the values in their selectors. */
export function pathsOf(places: readonly { readonly path?: Path }[]): string[] {
  return [...new Set(places.flatMap(({ path }) => (path ? [maskedPath(path)] : [])))];
}

/** What may be told of an error. Its message, its Status and its causes' messages can all quote values. */
export function failureOf(error: KrmError): Pick<TimelineEntry, 'code' | 'httpStatus' | 'paths'> {
  const { code, httpStatus } = error;
  const paths = pathsOf(error.causes);
  return { code, ...(httpStatus && { httpStatus }), ...(paths.length > 0 && { paths }) };
}

function maskedPath(path: Path): string {
  const parts = path.map((segment, index) => {
    if (typeof segment === 'object') return `[${Object.keys(segment).join('=*,')}=*]`;
    const text = formatPath([segment]);
    return index === 0 || text.startsWith('[') ? text : `.${text}`;
  });
  return parts.join('');
}
