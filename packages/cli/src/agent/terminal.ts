import { createInterface, type Interface } from 'node:readline'
import { Writable } from 'node:stream'
import { escapeUnprintable } from '../escape-unprintable.ts'

export interface ReadLineOptions {
  /** Aborts the read. */
  signal?: AbortSignal
  /** Disables echo, and excludes the line from the history. */
  secret?: boolean
  /** Discards input that was typed before the prompt appeared. Has no effect on piped input. */
  discardTypeahead?: boolean
}

/** The input and output of `poppy agent`. All output passes through {@link escapeUnprintable}. */
export class Terminal {
  readonly interactive: boolean = Boolean(process.stdin.isTTY && process.stdout.isTTY)
  /** Called at Ctrl-C. */
  onInterrupt: () => void = () => this.close()
  readonly #readline: Interface
  #lines: string[] = []
  #notifyReader: (() => void) | undefined
  #isClosed = false
  #isMuted = false

  constructor() {
    const echo = new Writable({
      write: (chunk, _encoding, done) => {
        if (!this.#isMuted) process.stdout.write(chunk)
        done()
      },
    })
    Object.defineProperty(echo, 'columns', { get: () => process.stdout.columns })
    this.#readline = createInterface({ input: process.stdin, output: echo, terminal: this.interactive, prompt: '' })
      .on('line', (line) => {
        this.#lines.push(line)
        this.#notifyReader?.()
      })
      .on('history', (history) => this.#isMuted && history.shift())
      .on('SIGINT', () => {
        // Discards the half-typed line, which could be part of a secret.
        this.#readline.write('', { ctrl: true, name: 'e' })
        this.#readline.write('', { ctrl: true, name: 'u' })
        this.onInterrupt()
      })
      .on('close', () => {
        this.#isClosed = true
        this.#notifyReader?.()
      })
  }

  printLines(...lines: string[]): void {
    for (const line of lines) process.stdout.write(`${escapeUnprintable(line)}\n`)
  }

  /** Prints the company's text, wrapped and with a prefix on each row, so that it cannot spoof the command's output. */
  printQuoted(text: string): void {
    const width = this.interactive ? Math.max(20, process.stdout.columns - 2) : Infinity
    for (const line of text.trimEnd().split(/\r?\n/)) {
      for (const row of wrapLine(escapeUnprintable(line), width)) this.printLines(`│ ${row}`)
    }
  }

  async readLine(question: string, { signal, secret, discardTypeahead }: ReadLineOptions = {}): Promise<string> {
    const prompt = escapeUnprintable(question)
    if (this.interactive && !this.#isClosed) {
      if (discardTypeahead) {
        this.#lines = []
        this.#readline.write('', { ctrl: true, name: 'u' })
      }
      this.#readline.setPrompt(prompt)
      this.#readline.prompt(true)
    }
    this.#isMuted = Boolean(secret)
    const notifyReader = (): void => this.#notifyReader?.()
    signal?.addEventListener('abort', notifyReader)
    while (this.#lines.length === 0 && !this.#isClosed && !signal?.aborted) {
      const { promise, resolve } = Promise.withResolvers<void>()
      this.#notifyReader = resolve
      await promise
    }
    signal?.removeEventListener('abort', notifyReader)
    this.#isMuted = false
    this.#readline.setPrompt('')
    const line = signal?.aborted ? undefined : this.#lines.shift()
    if (this.interactive && (secret || line === undefined)) this.printLines('')
    signal?.throwIfAborted()
    if (line === undefined) throw new Error('The input ended at a prompt. Expected one more line.')
    if (!this.interactive) this.printLines(question + (secret ? '' : line))
    return line
  }

  close(): void {
    this.#readline.close()
  }
}

/** Wraps at spaces where possible. Characters from U+1100 up count as two columns. */
function wrapLine(line: string, width: number): string[] {
  const rows: string[] = []
  let row = ''
  let usedColumns = 0
  for (const [word] of line.matchAll(/\S+\s*|\s+/g)) {
    const widths = [...word].map((char) => [char, char < '\u1100' ? 1 : 2] as const)
    const length = widths.reduce((sum, [, columns]) => sum + columns, 0)
    if (usedColumns + length > width && length <= width) usedColumns = width
    for (const [char, columns] of widths) {
      if (usedColumns + columns > width) {
        rows.push(row)
        row = ''
        usedColumns = 0
      }
      row += char
      usedColumns += columns
    }
  }
  return [...rows, row]
}
