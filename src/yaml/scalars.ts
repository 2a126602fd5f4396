// kubectl reads YAML 1.1 as Go's yaml.v2 does, which matches no schema of the `yaml` package.
const NULL = /^(?:|~|null|Null|NULL)$/;
const TRUE = /^(?:y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/;
const FALSE = /^(?:n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/;
const NOT_FINITE = /^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;
const NUMBER_START = /^[-+.\d]/;
const INTEGER = /^([-+]?)(0[xX][\da-fA-F]+|0[bB][01]+|0[oO]?[0-7]+|0|[1-9]\d*)$/;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;

// A longer word is no number that Kubernetes holds, and converting it would be slow.
const MAX_NUMBER_CHARS = 400;

/** What kubectl makes of a scalar without quotes. Integers come back as `bigint`, with all their digits. */
export function readPlainScalar(text: string): null | boolean | number | bigint | string {
  // Most scalars are too long for one of the words, and do not start as a number does.
  if (text.length > 5 && !NUMBER_START.test(text)) return text;
  if (NULL.test(text)) return null;
  if (TRUE.test(text)) return true;
  if (FALSE.test(text)) return false;
  if (NOT_FINITE.test(text)) return NaN;
  if (!NUMBER_START.test(text) || text.length > MAX_NUMBER_CHARS) return text;
  // After a leading dot, Go allows an underscore only between two digits.
  const digits = text.replace(text.startsWith('.') ? /(?<=\d)_(?=\d)/g : /_/g, '');
  const integer = readInteger(digits);
  if (integer !== undefined) return integer;
  return FLOAT.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : text;
}

function readInteger(digits: string): bigint | undefined {
  // Go also takes the sign of a binary number after its prefix.
  const [, sign, magnitude] =
    INTEGER.exec(digits.replace(/^0b([-+])/, (_, inner: string) => `${inner}0b`)) ?? [];
  if (magnitude === undefined) return undefined;
  const value = BigInt(magnitude.replace(/^0(?=\d)/, '0o')) * (sign === '-' ? -1n : 1n);
  return value >= -(2n ** 63n) && value < 2n ** (sign ? 63n : 64n) ? value : undefined;
}

/** True for text that kubectl, or another common reader of YAML, would take for something else without quotes. */
export function isAmbiguous(text: string): boolean {
  const dateOrTime = /^(?:\d{4}-\d\d?-\d\d?(?:$|[Tt ])|[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?$)/;
  return readPlainScalar(text) !== text || text === '<<' || text === '=' || dateOrTime.test(text);
}
