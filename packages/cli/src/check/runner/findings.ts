import { PoppyError } from '@poppy-kit/agent'
import { sanitizeLine, ValidationError, type Version } from '@poppy-kit/protocol'

/** The adoption steps, in order, as the manual names them. */
export const ADOPTION_STEPS = {
  discovery: 'Publish discovery',
  oauth: 'The OAuth server',
  sessions: 'Agent Sessions',
  permissions: 'Permissions',
  apis: 'APIs',
  website: 'The website',
  conversations: 'Your own agent',
} as const

/** The id of an adoption step in the report. */
export type AdoptionStep = keyof typeof ADOPTION_STEPS

/** A version that the checker reads. 0.4 is the release candidate of 1.0, and has its rules. */
export type ReportVersion = Version | '0.4'

export const REPORT_VERSIONS: readonly ReportVersion[] = ['0.1', '0.4', '1.0']

/** The result of one check, as the JSON report contains it. */
export interface Finding {
  /** The result of the check. */
  result: 'pass' | 'fault' | 'warning' | 'skipped'
  /** The adoption step that the check belongs to. */
  step: AdoptionStep
  /** The protocol version. Absent if the check ran before a document declared one. */
  version?: ReportVersion
  /** The protocol rule id. */
  rule: string
  /** The condition that was checked. */
  check: string
  /** The observed behaviour, or the reason that the check was skipped. */
  seen?: string
  /** How to correct the fault, or how to enable a skipped check. */
  fix?: string
}

export interface Check {
  /** The protocol rule id, or a pair of the ids in draft 0.1 and in 1.0. */
  rule: string | readonly [string, string]
  /** The condition to check. */
  check: string
  /** The default advice for a failure. */
  fix: string
  /** Records a failure as a warning, because the protocol allows the behaviour or only recommends against it. */
  warning?: boolean
}

/** Thrown to fail a check. `fix` overrides `Check.fix` when the response indicates the cause. */
export class CheckFailure extends Error {
  readonly fix: string | undefined

  constructor(seen: string, fix?: string) {
    super(seen)
    this.fix = fix
  }
}

/** Thrown to skip a check that cannot run. */
export class CheckSkipped extends CheckFailure {}

export function assertCheck(condition: unknown, seen: string): asserts condition {
  if (!condition) throw new CheckFailure(seen)
}

const MAX_LINE_LENGTH = 600
const RULE_INDEXES: Record<ReportVersion, 0 | 1> = { '0.1': 0, '0.4': 1, '1.0': 1 }

/** Records the checks of one adoption step in one version. */
export class CheckRecorder {
  readonly #findings: Finding[]
  readonly #step: AdoptionStep
  readonly #version: ReportVersion | undefined

  constructor(findings: Finding[], step: AdoptionStep, version?: ReportVersion) {
    this.#findings = findings
    this.#step = step
    this.#version = version
  }

  /** Records a check whose result is known. It passes, and returns true, if `seen` is falsy. */
  recordCheck(check: Check, seen: string | false | undefined): boolean {
    this.#addFinding(check, seen ? new CheckFailure(seen) : undefined)
    return !seen
  }

  skipCheck(check: Omit<Check, 'fix'>, reason: string, fix?: string): void {
    this.#addFinding({ ...check, fix: '' }, new CheckSkipped(reason, fix))
  }

  /** Runs a check that passes unless `body` throws. Returns the result of `body`, or `undefined` if it threw. */
  async runCheck<T>(check: Check, body: () => T | Promise<T>): Promise<T | undefined> {
    try {
      const value = await body()
      this.#addFinding(check, undefined)
      return value
    } catch (error) {
      const isSiteError =
        error instanceof CheckFailure || error instanceof ValidationError || error instanceof PoppyError
      if (!isSiteError) throw error
      this.#addFinding(check, error instanceof CheckFailure ? error : new CheckFailure(error.message))
      return undefined
    }
  }

  /** Sanitizes every string for the terminal, because any of them may contain text from the site. */
  #addFinding({ rule, check, fix, warning }: Check, problem: CheckFailure | undefined): void {
    const skipped = problem instanceof CheckSkipped
    const fixText = problem?.fix ?? (problem && !skipped ? fix : undefined)
    this.#findings.push({
      result: !problem ? 'pass' : skipped ? 'skipped' : warning ? 'warning' : 'fault',
      step: this.#step,
      version: this.#version,
      rule: typeof rule === 'string' ? rule : rule[RULE_INDEXES[this.#version ?? '1.0']],
      check: sanitizeLine(check, MAX_LINE_LENGTH),
      seen: problem && sanitizeLine(problem.message, MAX_LINE_LENGTH),
      fix: fixText && sanitizeLine(fixText, MAX_LINE_LENGTH),
    })
  }
}

/** Formats a value from the site as sanitized JSON of limited length. */
export function formatValue(value: unknown): string {
  return value === undefined ? 'absent' : sanitizeLine(JSON.stringify(value), 200)
}
