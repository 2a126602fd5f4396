import { type Path, formatPath } from 'krm-rx';

/** Whether two paths name the same field. */
export function samePath(a: Path, b: Path): boolean {
  return formatPath(a) === formatPath(b);
}
