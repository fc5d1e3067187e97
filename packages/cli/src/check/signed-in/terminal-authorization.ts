import { createInterface } from 'node:readline/promises'
import { type HostedIdentity, type Identity, PoppyError, type Session } from '@poppy-kit/agent/node'
import { sanitizeLine } from '@poppy-kit/protocol'
import { escapeUnprintable } from '../../escape-unprintable.ts'
import { type SignInPrompt, waitForRedirect } from '../../sign-in-wait.ts'

/** Uses stderr, so that stdout has only the report. */
const prompt: SignInPrompt = {
  printLines: (...lines) => console.error(lines.map(escapeUnprintable).join('\n')),
  async readLine(question, { signal }) {
    const readline = createInterface({ input: process.stdin, terminal: false, signal })
    process.stderr.write(question)
    for await (const line of readline) {
      readline.close()
      return line
    }
    throw new PoppyError('closed', 'The input ended before the sign-in was completed.')
  },
}

/** Signs `session` in with every scope. A hosted identity prefers the link; any other prefers the device flow, which needs no pasting. */
export async function authorizeInTerminal(session: Session, identity: Identity | HostedIdentity): Promise<unknown> {
  const { direct, device } = session.company.signIn
  const instruction = `Open this link, log in at ${session.company.domain} with a test account, and approve every scope:`
  if (device && !(direct && 'redirectFor' in identity)) {
    const signIn = await session.signInDevice({ scopes: device.scopes })
    prompt.printLines(instruction, `  ${signIn.url}`, `The code is ${sanitizeLine(signIn.userCode, 40)}`)
    return signIn.finish()
  }
  const signIn = await session.signInDirect({ scopes: direct?.scopes ?? [] })
  prompt.printLines(instruction, `  ${signIn.url}`)
  return signIn.finish(await waitForRedirect(signIn, identity, prompt))
}
