import type { ItemSelector, Path } from '../json/path.js';
import type { DeepReadonly } from '../json/value.js';

type ItemStep<Item, Segment> = Segment extends number
  ? Item
  : Segment extends ItemSelector
    ? unknown extends Item
      ? unknown
      : string extends keyof Segment
        ? Item
        : keyof Segment extends keyof Item
          ? Item
          : never
    : never;

type Step<T, Segment> = T extends readonly (infer Item)[]
  ? ItemStep<Item, Segment>
  : T extends object
    ? Segment extends string
      ? Segment extends keyof T
        ? T[Segment]
        : string extends Segment
          ? unknown
          : [keyof T] extends [never]
            ? unknown
            : never
      : never
    : never;

/**
 * The type of the field of `T` at `P`, found by walking only that path. It is `never` where `T` has no such
 * field, and `unknown` where the path is computed at run time.
 */
export type FieldAt<T, P extends Path> = [T] extends [never]
  ? never
  : unknown extends T
    ? unknown
    : P extends readonly []
      ? T
      : P extends readonly [infer Segment, ...infer Rest extends Path]
        ? FieldAt<Step<T, Segment>, Rest>
        : unknown;

/** `P`, when it is a path of `T`. A path computed at run time passes, also where `T` is a type parameter. */
export type PathOf<T, P extends Path> = P &
  (Path extends P ? unknown : [FieldAt<T, P>] extends [never] ? { 'is not a field': P } : unknown);

/** What can be written at `P`. `null` removes the field. */
export type ValueAt<T, P extends Path> =
  unknown extends FieldAt<T, P> ? unknown : DeepReadonly<Exclude<FieldAt<T, P>, undefined>> | null;
