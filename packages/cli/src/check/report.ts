import type { Company } from './runner/company.ts'
import {
  ADOPTION_STEPS,
  type AdoptionStep,
  type Finding,
  REPORT_VERSIONS,
  type ReportVersion,
} from './runner/findings.ts'

/**
 * `partial` and `unchecked`: no fault, with some or all checks skipped. `absent`: the site shows no sign of the step.
 * `unverified`: every signed-out check passed, and the others need a sign-in.
 */
export type StepState = 'done' | 'faulty' | 'partial' | 'unchecked' | 'unverified' | 'absent'

/** The report that `--json` prints. Its property names and values are public. */
export interface Report {
  /** The origin or the file path that was checked. */
  target: string
  /** Whether no finding is a fault. */
  ok: boolean
  /** The number of requests sent. */
  requests: number
  /** The state of each adoption step, per version. Empty with `--file`. */
  steps: Partial<Record<ReportVersion, Record<AdoptionStep, StepState>>>
  /** The result of every check. */
  findings: Finding[]
}

export function hasNoFault(findings: Finding[]): boolean {
  return !findings.some(({ result }) => result === 'fault')
}

export function getVersions(findings: Finding[]): ReportVersion[] {
  return REPORT_VERSIONS.filter((version) => findings.some((finding) => finding.version === version))
}

/** Returns each step's state per version. In a version outside `checked`, a step without findings is `unchecked`. */
export function getStepStates(findings: Finding[], checked: Company[]): Report['steps'] {
  const getState = (version: ReportVersion, step: AdoptionStep): StepState => {
    const company = checked.find(({ wireVersion }) => wireVersion === version)
    const stepFindings = findings.filter((finding) => (finding.version ?? version) === version && finding.step === step)
    const results = new Set(stepFindings.map(({ result }) => result))
    if (results.has('fault')) return 'faulty'
    if (results.has('pass') && results.has('skipped')) return 'partial'
    if (results.has('pass')) return company?.unverifiedSteps.has(step) ? 'unverified' : 'done'
    return results.has('skipped') || !company ? 'unchecked' : 'absent'
  }
  const getStates = (version: ReportVersion) =>
    Object.fromEntries(Object.keys(ADOPTION_STEPS).map((step) => [step, getState(version, step as AdoptionStep)]))
  return Object.fromEntries(getVersions(findings).map((version) => [version, getStates(version)]))
}
