import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { readPath } from '../../../json/path.js';
import { type Json, type JsonList, isList, isMap } from '../../../json/value.js';
import { invalidOption } from '../option-checks.js';

/**
 * One map of a kubeconfig, such as a user. As for kubectl, an empty field is an absent one. A fault names the
 * entry and the field but never the value, not even a path, since people paste keys where paths belong.
 */
export class Entry {
  /**
   * @param where Begins each fault, such as `In ./config, user "admin"`.
   * @param folder What paths are relative to.
   */
  constructor(
    private readonly fields: unknown,
    private readonly where: string,
    readonly folder: string,
  ) {}

  /** Never a fault, since entries that are not in use are asked for it too. */
  get name(): string | undefined {
    return asText(this.value('name'));
  }

  fault(text: string): Error {
    return invalidOption(`${this.where}: ${text}.`);
  }

  value(field: string): Json | undefined {
    const value = readPath(this.fields, [field]);
    return value === '' ? undefined : value;
  }

  text(field: string): string | undefined {
    const value = this.value(field);
    return value === undefined ? undefined : this.demandText(value, `${field} must be text`);
  }

  texts(field: string): string[] {
    return this.list(field).map((item) => this.demandText(item, `${field} must be a list of text`));
  }

  /** kubectl reads YAML 1.1, in which `yes` and `on` are true. */
  flag(field: string): boolean {
    const value = this.value(field);
    return value === true || (typeof value === 'string' && /^(y|yes|on)$/i.test(value));
  }

  list(field: string): JsonList {
    const value = this.value(field) ?? [];
    if (!isList(value)) throw this.fault(`${field} must be a list`);
    return value;
  }

  map(field: string): Entry | undefined {
    const value = this.value(field);
    if (value === undefined) return undefined;
    if (!isMap(value)) throw this.fault(`${field} must be a map`);
    return new Entry(value, `${this.where}, ${field}`, this.folder);
  }

  maps(field: string): Entry[] {
    return this.list(field).map((item) => new Entry(item, `${this.where}, ${field}`, this.folder));
  }

  /** Reads the file that a field names, or else the base64 of its `-data` twin. Undefined without either. */
  reader(field: string): (() => Promise<string>) | undefined {
    const [path, data] = [this.text(field), this.text(`${field}-data`)];
    if (path !== undefined) {
      return () =>
        readFile(resolve(this.folder, path), 'utf8').catch((error: unknown) => {
          throw this.fault(`cannot read the file that ${field} names: ${whyUnreadable(error)}`);
        });
    }
    if (data === undefined) return undefined;
    const pem = Buffer.from(data, 'base64').toString();
    if (!pem.includes('-----BEGIN ')) throw this.fault(`${field}-data must be PEM, encoded in base64`);
    return () => Promise.resolve(pem);
  }

  private demandText(value: Json, rule: string): string {
    const text = asText(value);
    if (text !== undefined) return text;
    throw this.fault(value instanceof Date ? `${rule}, so put a time in quotes` : rule);
  }
}

/** The parser takes 2025-01-31 for a date, where kubectl takes it for text. The spelling of a time is lost. */
function asText(value: Json | Date | undefined): string | undefined {
  if (!(value instanceof Date)) return typeof value === 'object' ? undefined : value?.toString();
  const [day, time] = value.toISOString().split('T');
  return time === '00:00:00.000Z' ? day : undefined;
}

/** The reason for a failed read, without the path that Node's message holds. */
export function whyUnreadable(error: unknown): string {
  const { code } = error as NodeJS.ErrnoException;
  return code === 'ENOENT' ? 'no such file' : String(code);
}
