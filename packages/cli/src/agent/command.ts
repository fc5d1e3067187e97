import { type Allow, createAgent, hostIdentity, type Version } from '@poppy-kit/agent/node'
import { VERSIONS } from '@poppy-kit/protocol'
import { type Command, Option } from 'commander'
import { readIdentity } from '../keygen-identity.ts'
import { createAllowOptions, isLoopbackUrl, parseSite } from '../site-argument.ts'
import type { CommandContext } from './command-context.ts'
import { PROMPT_HELP, runPrompt } from './prompt.ts'
import { showStatus, USER_ID } from './sign-in.ts'
import { Terminal } from './terminal.ts'

interface AgentFlags {
  identity?: string
  protocol?: Version
  allowPrivate?: boolean
}

export function addAgentCommand(program: Command): void {
  program
    .command('agent')
    .summary('connect to a site as an agent')
    .description('Connect to a site as an agent: call its APIs, sign in, approve operations and chat.')
    .argument('<url>', 'the site', parseSite)
    .option('--identity <file>', 'from poppy keygen; required unless the site runs on this machine')
    .addOption(
      new Option('--protocol <version>', 'defaults to the newest version that the site supports').choices(VERSIONS),
    )
    .option('--allow-private', 'also allow private addresses, and ports other than 443')
    .addHelpText('after', `\n${PROMPT_HELP}`)
    .action(async (site: URL, flags: AgentFlags, command: Command) => {
      if (!isLoopbackUrl(site) && !flags.identity) {
        command.error(
          `error: ${site.host} cannot reach an agent on this machine. Host one with poppy keygen, and pass --identity.`,
        )
      }
      // `anyPath` lets a site's owner test routes that no API description lists.
      const allow = { ...createAllowOptions(site, flags.allowPrivate), anyPath: true }
      if (flags.identity) {
        const identity = await readIdentity(flags.identity).catch((error) => command.error(`error: ${error.message}`))
        await runAgent(site, identity, allow, flags.protocol)
      } else {
        const identity = await hostIdentity({ name: 'poppy agent' })
        await runAgent(site, identity, allow, flags.protocol).finally(identity.close)
      }
    })
}

async function runAgent(
  site: URL,
  identity: CommandContext['identity'],
  allow: Allow,
  version?: Version,
): Promise<void> {
  const company = await createAgent({ identity, allow }).discover(site, { version })
  const session = await company.session(USER_ID)
  const context: CommandContext = { terminal: new Terminal(), identity, company, session }
  const { terminal } = context
  await showStatus(context, '', new AbortController().signal)
  if (terminal.interactive) terminal.printLines('Type help for the commands.')
  const allSucceeded = await runPrompt(context)
  terminal.close()
  if (!allSucceeded && !terminal.interactive) process.exitCode = 1
  // The refresh token is not persisted, so revoke it before the process exits.
  const { signedIn } = context.session
  await context.session.signOut()
  if (signedIn) terminal.printLines('Signed out.')
}
