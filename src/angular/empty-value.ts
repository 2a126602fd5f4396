/** What can stand in for a field: any of its members, with `null` or `''` for an input that has no value. */
export type EmptyValue<Field> = unknown extends Field
  ? unknown
  : Field extends readonly (infer Item)[]
    ? readonly EmptyValue<Item>[]
    : Field extends object
      ? { readonly [Key in keyof Field]?: EmptyValue<Field[Key]> }
      : Field | null | (Field extends string ? string : never);

/** The type of a model that has the members of `Empty`, each with the values that its field can have. */
export type FilledValue<Field, Empty> = unknown extends Field
  ? Empty
  : NonNullable<Field> extends readonly (infer Item)[]
    ? Empty extends readonly (infer First)[]
      ? ([First] extends [never] ? Item : FilledValue<Item, First>)[]
      : Empty
    : NonNullable<Field> extends infer Map extends object
      ? string extends keyof Map
        ? Map & Empty
        : { -readonly [Key in keyof Empty]: FilledValue<Map[Key & keyof Map], Empty[Key]> }
      : NonNullable<Field> | (Empty extends string ? '' : Empty & null);
