import { sanitizeLine } from '@poppy-kit/protocol'
import {
  type CommandHandler,
  formatJson,
  parseJsonArgument,
  parseObjectArgument,
  requireArgument,
  splitFirstWord,
} from './command-context.ts'
import type { Terminal } from './terminal.ts'

const MAX_SHOWN_CHARACTERS = 20_000

export function createApiCommand(method: string): CommandHandler {
  return async ({ session, terminal }, argumentText, signal) => {
    const [path, body] = splitFirstWord(requireArgument(argumentText, `${method.toLowerCase()} <path> [json]`))
    const json = body ? parseJsonArgument(body) : undefined
    const headers = { accept: 'application/json, */*;q=0.8' }
    await showResponse(terminal, await session.fetch(path, { method, headers, json, signal }))
  }
}

export const openPage: CommandHandler = async (context, argumentText, signal) => {
  context.website ??= await context.session.browse({ signal })
  const path = argumentText || '/'
  const response = await context.website.fetch(path, { signal })
  const finalUrl = URL.parse(response.url)
  if (finalUrl && finalUrl.href !== URL.parse(path, context.company.origin)?.href.replace(/#.*/, '')) {
    context.terminal.printLines(`Redirected${context.website.signedIn ? '' : ', as a signed-out browser,'} to:`)
    context.terminal.printQuoted(finalUrl.href)
  }
  await showResponse(context.terminal, response)
}

export const listApis: CommandHandler = async ({ company, terminal }, _rest, signal) => {
  if (company.apis.length === 0) terminal.printLines('The company lists no API.')
  for (const { type, url, description } of company.apis) terminal.printQuoted(`${type} ${url}  ${description}`)
  for (const { operations } of await company.describeApis({ signal })) {
    for (const { method, url, summary = '' } of operations) {
      const path = url.startsWith(`${company.origin}/`) ? url.slice(company.origin.length) : url
      terminal.printQuoted(`  ${method.toLowerCase()} ${path}  ${sanitizeLine(summary, 100)}`)
    }
  }
}

export const listTools: CommandHandler = async (context, _rest, signal) => {
  context.mcp ??= context.session.mcp()
  for (const { name, description = '', inputSchema } of await context.mcp.listTools({ signal })) {
    const parameters = Object.keys(inputSchema.properties ?? {}).join(', ')
    context.terminal.printQuoted(`${name}(${parameters})  ${sanitizeLine(description, 200)}`)
  }
}

export const callTool: CommandHandler = async (context, argumentText, signal) => {
  const [name, args] = splitFirstWord(requireArgument(argumentText, 'call <tool> [json]'))
  context.mcp ??= context.session.mcp()
  const {
    isError,
    text,
    structuredContent = {},
  } = await context.mcp.callTool(name, parseObjectArgument(args || '{}'), { signal })
  context.terminal.printQuoted(text || formatJson(structuredContent))
  if (isError) throw new Error(`The tool ${name} returned isError: true.`)
}

export const listTasks: CommandHandler = async ({ session, terminal }, _rest, signal) => {
  const { excluded, skills } = await session.tasks({ signal })
  if (excluded.length + skills.length === 0) terminal.printLines('The company lists no excluded task and no skill.')
  for (const { task, alternative } of excluded)
    terminal.printQuoted(`Excluded: ${task}. ${alternative?.instructions ?? ''}`)
  for (const { name, description } of skills) terminal.printQuoted(`Skill ${name}: ${description}`)
}

export async function showResponse(terminal: Terminal, response: Response): Promise<void> {
  const location = response.headers.get('location')
  terminal.printLines(`HTTP ${response.status}`)
  if (location) terminal.printQuoted(`Location: ${location}`)
  let text = ''
  for await (const chunk of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += chunk
    if (text.length > MAX_SHOWN_CHARACTERS) break
  }
  if (text) terminal.printQuoted(indentJson(text.slice(0, MAX_SHOWN_CHARACTERS)))
  if (text.length > MAX_SHOWN_CHARACTERS) terminal.printLines(`Truncated after ${MAX_SHOWN_CHARACTERS} characters.`)
}

/** Indents `text` only if it round-trips: parsing would round a large number or drop a duplicate property. */
function indentJson(text: string): string {
  try {
    const value = JSON.parse(text)
    return JSON.stringify(value) === text.trim() ? formatJson(value) : text
  } catch {
    return text
  }
}
