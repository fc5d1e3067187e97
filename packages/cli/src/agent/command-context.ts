import type {
  Company,
  Conversation,
  HostedIdentity,
  Identity,
  McpServer,
  Session,
  Website,
} from '@poppy-kit/agent/node'
import { isJsonObject, type JsonObject, sanitizeLine } from '@poppy-kit/protocol'
import type { Terminal } from './terminal.ts'

/** The state shared by the commands of one `poppy agent` process. */
export interface CommandContext {
  /** The input and output. */
  terminal: Terminal
  /** The agent's identity. */
  identity: Identity | HostedIdentity
  /** The company, in the negotiated version. */
  company: Company
  /** The current Session. */
  session: Session
  /** The MCP client, created on first use. */
  mcp?: McpServer
  /** The joined browser, created on first use. */
  website?: Website
  /** The current conversation. */
  conversation?: Conversation
}

/** Runs a prompt command. `argumentText` is the line without the command name. */
export type CommandHandler = (context: CommandContext, argumentText: string, signal: AbortSignal) => Promise<void>

/** Returns the first word of `line` and the remaining text. */
export function splitFirstWord(line: string): [string, string] {
  const [, word = '', argumentText = ''] = /^(\S*)\s*(.*)$/s.exec(line.trim()) ?? []
  return [word, argumentText]
}

export function requireArgument(text: string, usage: string): string {
  if (!text) throw new Error(`Usage: ${usage}`)
  return text
}

export function parseJsonArgument(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    throw new Error('The [json] argument is not JSON. Expected unquoted JSON, such as {"room": "loft"}.')
  }
}

export function parseObjectArgument(text: string): JsonObject {
  const value = parseJsonArgument(text)
  if (!isJsonObject(value))
    throw new Error(`The [json] argument is ${sanitizeLine(text, 100)}. Expected a JSON object.`)
  return value
}

export function formatJson(value: unknown): string {
  return JSON.stringify(value, null, 2)
}
