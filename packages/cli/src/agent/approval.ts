import { ApprovalRequiredError, type Operation, type Outcome, PoppyError } from '@poppy-kit/agent'
import { showResponse } from './calls.ts'
import { type CommandContext, formatJson } from './command-context.ts'

const OUTCOME_MESSAGES: Record<Outcome['state'], string> = {
  succeeded: 'Done.',
  failed: 'It failed.',
  cancelled: 'Cancelled.',
  expired: 'The offer had expired. Nothing was done.',
  in_progress: 'The company has not finished.',
  submitted: 'Approval sent.',
}

/** Prints `operation` and prompts for approval. Prompts again whenever the terms change. */
export async function requestApproval(
  context: CommandContext,
  operation: Operation,
  signal: AbortSignal,
): Promise<void> {
  const { terminal, company } = context
  terminal.printLines(`${company.name} (${company.domain}) asks for your approval:`)
  if (operation.terms) terminal.printQuoted(formatJson(operation.terms))
  if (operation.summary) terminal.printQuoted(operation.summary)
  try {
    const isApproved = await promptConfirmation(context, 'Approve?', signal)
    const outcome = await (isApproved ? approve(context, operation, signal) : operation.cancel({ signal }))
    terminal.printLines(OUTCOME_MESSAGES[outcome.state])
    if (outcome.summary) terminal.printQuoted(outcome.summary)
    if (outcome.response) await showResponse(terminal, outcome.response)
    else if (outcome.data !== undefined) terminal.printQuoted(formatJson(outcome.data))
  } catch (error) {
    if (!(error instanceof ApprovalRequiredError)) throw error
    terminal.printLines('The terms have changed. Nothing was done.')
    await requestApproval(context, error.operation, signal)
  }
}

/** Retries an approval whose outcome is unknown, because repeating the command would create a second operation. */
async function approve(context: CommandContext, operation: Operation, signal: AbortSignal): Promise<Outcome> {
  for (;;) {
    const outcome = await operation.approve({ by: 'user', inputType: 'typed', signal }).catch((error): Outcome => {
      if (!(error instanceof PoppyError) || !['unreachable', 'timeout'].includes(error.code)) throw error
      return { state: 'in_progress' }
    })
    if (outcome.state !== 'in_progress') return outcome
    if (!(await promptConfirmation(context, 'The result is not known yet. Ask again?', signal))) return outcome
  }
}

async function promptConfirmation(
  { terminal }: CommandContext,
  question: string,
  signal: AbortSignal,
): Promise<boolean> {
  return /^\s*y(es)?\s*$/i.test(await terminal.readLine(`${question} [y/N] `, { signal, discardTypeahead: true }))
}
