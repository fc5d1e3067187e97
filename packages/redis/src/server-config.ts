import { once } from 'node:events'
import { ConfigError } from '@poppy-kit/protocol'
import type { Driver } from './drivers/driver.ts'
import { SCRIPT } from './script.ts'

/** The settings of one server, from `INFO`. Hosted services often disable `CONFIG`, but rarely `INFO`. */
interface ServerInfo {
  evictionPolicy: string | undefined
  /** `maxmemory`, which is 0 if it is not set. */
  maxBytes: number
  hasAppendOnlyFile: boolean
  hasReplica: boolean
  /** `WAITAOF` exists since Redis 7.2. */
  supportsWaitAof: boolean
}

const PROBE_KEY = 'poppy:{probe}'
const SCRIPT_COMMANDS = [...new Set([...SCRIPT.matchAll(/call\('(\w+)'/g)].map(([, name]) => name as string))]

/** Returns the commands in ARGV that the ACL denies. `acl_check_cmd` exists since Redis 7.0. */
const ACL_SCRIPT = `
local denied = {}
for _, name in ipairs(redis.acl_check_cmd and ARGV or {}) do
  for count = 0, 3 do
    local hasArity, isAllowed = pcall(redis.acl_check_cmd, name, unpack({ KEYS[1], KEYS[1], KEYS[1] }, 1, count))
    if hasArity and (count > 0 or name == 'TIME') then
      if not isAllowed then denied[#denied + 1] = name end
      break
    end
  end
end
return table.concat(denied, ', ')`

/**
 * Rejects with a `ConfigError` if the server is misconfigured, and with another error if it is down. Resolves with the
 * total `maxmemory`, if every primary has one.
 */
export async function validateServerConfig(
  driver: Driver,
  connectMs: number,
  allowDataLoss: boolean,
): Promise<number | undefined> {
  await waitUntilConnected(driver, connectMs)
  await validateAcl(driver)
  const infos = await Promise.all(driver.sendToPrimaries(['INFO']).map(readServerInfo))
  for (const info of infos) {
    if (info?.evictionPolicy && info.evictionPolicy !== 'noeviction') {
      throw new ConfigError(
        'redis_evicts',
        `Redis has maxmemory-policy ${info.evictionPolicy}, so it may drop replay records and sign-ins. Set it to noeviction, or give the kit its own Redis.`,
      )
    }
    if (info && !allowDataLoss && !info.hasAppendOnlyFile && !info.hasReplica) {
      throw new ConfigError(
        'redis_not_durable',
        'Redis has no append-only file and no replica, so a crash would undo revocations and could run an operation twice. Set appendonly yes, add a replica, or pass redisStore(client, { allowDataLoss: true }).',
      )
    }
  }
  const sizes = infos.map((info) => info?.maxBytes ?? 0)
  return sizes.length === 0 || sizes.includes(0) ? undefined : sizes.reduce((total, size) => total + size)
}

/** Returns `undefined` if the server does not allow `INFO`. */
export async function readServerInfo(reply: Promise<unknown>): Promise<ServerInfo | undefined> {
  try {
    const text = String(await reply)
    const getField = (name: string): string | undefined => new RegExp(`^${name}:(\\S+)`, 'm').exec(text)?.[1]
    return {
      evictionPolicy: getField('maxmemory_policy'),
      maxBytes: Number(getField('maxmemory') ?? 0),
      hasAppendOnlyFile: getField('aof_enabled') === '1',
      hasReplica: /^slave\d+:.*state=online/m.test(text),
      supportsWaitAof: (getField('redis_version') ?? '').localeCompare('7.2', 'en', { numeric: true }) >= 0,
    }
  } catch (error) {
    if (/^(NOPERM|ERR)/.test((error as Error).message)) return undefined
    throw error
  }
}

async function validateAcl(driver: Driver): Promise<void> {
  const denied = await driver.evaluate('eval', ACL_SCRIPT, [PROBE_KEY], SCRIPT_COMMANDS).catch((error: Error) => {
    if (!error.message.startsWith('NOPERM')) throw new Error(`Redis failed: ${error.message}`)
    return error.message
  })
  if (!denied) return
  throw new ConfigError(
    'redis_permission_denied',
    `The Redis user's ACL denies what the store needs: ${denied}. Allow EVAL, EVALSHA, ${SCRIPT_COMMANDS.join(', ')}, on the keys and channels under the client's keyPrefix.`,
  )
}

// Before `ready`, a Cluster does not know its nodes, and a client without an offline queue rejects commands.
async function waitUntilConnected(driver: Driver, timeoutMs: number): Promise<void> {
  if (driver.getStatus() === 'ready') return
  if (driver.getStatus() === 'idle') driver.connect().catch(() => {})
  try {
    await once(driver.client, 'ready', { signal: AbortSignal.timeout(timeoutMs) })
  } catch (error) {
    if (driver.getStatus() === 'ready') return
    // Only the message is kept, since ioredis attaches the password to a failed login's error.
    const { name, message } = error as Error
    if (!/^(WRONGPASS|NOAUTH)/.test(message)) {
      const hint = driver.getStatus() === 'closed' ? '. The client is not open: call client.connect()' : ''
      throw new Error(
        `Cannot reach Redis: ${name === 'AbortError' ? `no connection in ${timeoutMs} ms` : message}${hint}.`,
      )
    }
    throw new ConfigError('redis_login_failed', `Give the Redis client a valid username and password: ${message}`)
  }
}
