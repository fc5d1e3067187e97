import { generateSigningKey, hostIdentity } from 'poppy-kit/agent/node'
import { checkSite } from '../../packages/cli/src/check/check-site.ts'

/** Generated once, because generating an RSA key is slow. */
let ps384KeyPromise

/** Returns the `--json` report for a loopback site. `options` are passed to `checkSite`. */
export async function checkLoopbackSite(url, options = {}) {
  ps384KeyPromise ??= generateSigningKey('PS384')
  const ps384Key = await ps384KeyPromise
  const identity = await hostIdentity({ name: 'poppy check', additionalKeys: [ps384Key] })
  return checkSite(new URL(url), { allow: { loopback: true }, identity, ps384Key, ...options }).finally(identity.close)
}

export const getFindings = (report, result) => report.findings.filter((finding) => finding.result === result)

/** Omits the VER-1 warning, which every site with the default versions and operations gets. It has its own test. */
export const getProblems = (report) =>
  report.findings.filter(({ result, rule }) => result !== 'pass' && rule !== 'VER-1')
