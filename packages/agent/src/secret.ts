const REDACTED = '[REDACTED]'

/** A credential that prints as `[REDACTED]` in strings, JSON and `util.inspect`. */
export class Secret {
  readonly #text: string

  constructor(text: string) {
    this.#text = text
  }

  /** Returns the credential's text. */
  reveal(): string {
    return this.#text
  }

  /** Returns `[REDACTED]`. */
  toString(): string {
    return REDACTED
  }

  /** Returns `[REDACTED]`. */
  toJSON(): string {
    return REDACTED
  }
}

Object.defineProperty(Secret.prototype, Symbol.for('nodejs.util.inspect.custom'), { value: () => REDACTED })

export function reveal(value: string | Secret): string {
  return typeof value === 'string' ? value : value.reveal()
}

/** Replaces each of `secrets` in `text`, since a company's error may echo the request. */
export function redact(text: string, secrets: readonly Secret[]): string {
  const values = secrets.map(reveal).filter(Boolean)
  return values.reduce((rest, value) => rest.replaceAll(value, REDACTED), text)
}
