/** A request that GitHub turns down, with the status that REST gives it. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Not a 404, which a client could take for a real answer. */
export function notImplemented(what: string): Refusal {
  return new Refusal(501, `The GitHub stand-in does not implement ${what}`);
}

export const archived = (): Refusal => new Refusal(403, 'Repository was archived so is read-only.');

export function found<T>(value: T | undefined, message = 'Not Found'): T {
  if (value === undefined) throw new Refusal(404, message);
  return value;
}

const LONGEST_BODY = 65_536;

export function checkLength(body: string): void {
  if ([...body].length > LONGEST_BODY) {
    throw new Refusal(422, `Body is too long (maximum is ${LONGEST_BODY} characters)`);
  }
}
