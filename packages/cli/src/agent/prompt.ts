import { ApprovalRequiredError, ScopeError } from '@poppy-kit/agent'
import { replaceOptionHint } from '../site-argument.ts'
import { requestApproval } from './approval.ts'
import { callTool, createApiCommand, listApis, listTasks, listTools, openPage } from './calls.ts'
import { closeConversation, requestHandoff, sendMessage, waitForEvent } from './chat.ts'
import { type CommandContext, type CommandHandler, splitFirstWord } from './command-context.ts'
import { formatSignInHint, showStatus, signIn, signOut } from './sign-in.ts'

export const PROMPT_HELP = `At the prompt:
  status                   the company, its scopes and your sign-in
  apis                     its APIs and their operations
  get <path>               call an API
  post <path> [json]       the same with put, patch and delete
  tools                    its MCP tools
  call <tool> [json]       call one
  open [path]              a page of its website, in this Session
  tasks                    its excluded tasks and skills
  signin [link|device|password] [scope...]
                           defaults to link, with all scopes
  signout
  say <text>               talk to its assistant
  handoff, wait, close     ask for a person; listen; end the conversation
  help, quit               quitting signs you out. Ctrl-C stops a command`

const COMMANDS = new Map<string, CommandHandler>([
  ...['get', 'post', 'put', 'patch', 'delete'].map((name) => [name, createApiCommand(name.toUpperCase())] as const),
  ['status', showStatus],
  ['apis', listApis],
  ['tools', listTools],
  ['call', callTool],
  ['open', openPage],
  ['tasks', listTasks],
  ['signin', signIn],
  ['signout', signOut],
  ['say', sendMessage],
  ['handoff', requestHandoff],
  ['wait', waitForEvent],
  ['close', closeConversation],
  ['help', async ({ terminal }) => terminal.printLines(...PROMPT_HELP.split('\n'))],
])

/** Runs commands until the user quits or the input ends. Returns whether all of them succeeded. */
export async function runPrompt(context: CommandContext): Promise<boolean> {
  const { terminal } = context
  let allSucceeded = true
  for (;;) {
    terminal.onInterrupt = () => terminal.close()
    const line = await terminal.readLine('poppy> ').catch(() => 'quit')
    const [word, argumentText] = splitFirstWord(line)
    const name = word.toLowerCase().replace('-', '')
    if (name === 'quit' || name === 'exit') return allSucceeded
    if (!name) continue

    const interrupt = new AbortController()
    terminal.onInterrupt = () => interrupt.abort()
    try {
      await runCommand(context, name, argumentText, interrupt.signal)
    } catch (error) {
      allSucceeded = false
      if (interrupt.signal.aborted) terminal.printLines('Stopped.')
      else printError(context, error as Error)
    }
    handleVersionChange(context)
  }
}

async function runCommand(
  context: CommandContext,
  name: string,
  argumentText: string,
  signal: AbortSignal,
): Promise<void> {
  const handler = COMMANDS.get(name)
  if (!handler) throw new Error(`Unknown command "${name}". Type help for the list of commands.`)
  try {
    await handler(context, argumentText, signal)
  } catch (error) {
    if (!(error instanceof ApprovalRequiredError)) throw error
    await requestApproval(context, error.operation, signal)
  }
}

function handleVersionChange(context: CommandContext): void {
  const { company } = context.session
  if (company === context.company) return
  Object.assign(context, { company, website: undefined, conversation: undefined })
  context.terminal.printLines(
    `The company now uses Poppy ${company.version}. Type status for its scopes and your sign-in.`,
  )
}

function printError(context: CommandContext, error: Error): void {
  context.terminal.printLines(`error: ${replaceOptionHint(error.message)}`)
  if (error instanceof ScopeError) context.terminal.printLines(formatSignInHint(context, error.scopes))
}
