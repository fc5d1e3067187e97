import { type DirectSignIn, type HostedIdentity, type Identity, PoppyError } from '@poppy-kit/agent/node'

/** The input and output of a sign-in by link. */
export interface SignInPrompt {
  /** Prints lines to the user. */
  printLines(...lines: string[]): void
  /** Reads one line from the user. */
  readLine(prompt: string, options: { signal: AbortSignal; secret: boolean }): Promise<string>
}

const SIGN_IN_TIMEOUT_MINUTES = 10

/**
 * Returns the URL that the browser is redirected to after `signIn`. A link that was opened in time
 * can be completed after it expires, so expiry prints a notice and only `timeoutMs` ends the wait.
 */
export async function waitForRedirect(
  signIn: DirectSignIn,
  identity: Identity | HostedIdentity,
  prompt: SignInPrompt,
  { signal, timeoutMs = SIGN_IN_TIMEOUT_MINUTES * 60_000 }: { signal?: AbortSignal; timeoutMs?: number } = {},
): Promise<string> {
  const timeout = AbortSignal.timeout(timeoutMs)
  const options = { signal: AbortSignal.any(signal ? [signal, timeout] : [timeout]), secret: true }
  const notice = 'The link has expired. Unless you have already opened it, press Ctrl-C and sign in again.'
  const timer =
    signIn.expiresAt &&
    setTimeout(
      () => prompt.printLines(notice),
      Math.min(timeoutMs * 2, Math.max(0, signIn.expiresAt.getTime() - Date.now())),
    )
  try {
    if ('redirectFor' in identity) return await identity.redirectFor(signIn, options)
    return (await prompt.readLine('Then paste the address that your browser ends on: ', options)).trim()
  } catch (error) {
    throw timeout.aborted
      ? new PoppyError('expired_token', `The sign-in was not completed in ${timeoutMs / 60_000} minutes.`)
      : error
  } finally {
    clearTimeout(timer)
  }
}
