import { execFile, execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { chownSync, existsSync, globSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { Pool } from 'pg'
import { findFreePort } from './redis.ts'
import { waitUntil } from './wait.ts'

const host = '127.0.0.1'
// Debian keeps the server's programs off PATH.
const directories = [...process.env.PATH.split(':'), '/usr/sbin', ...globSync('/usr/lib/postgresql/*/bin')]
const findProgram = (name) => directories.map((directory) => join(directory, name)).find(existsSync)

/** For `describe.skipIf(!hasPostgres)`. */
export const hasPostgres = ['initdb', 'postgres', 'pgbouncer'].every(findProgram)
if (!hasPostgres) {
  console.warn(
    'Skipping the PostgreSQL suites. Run `apt install postgresql pgbouncer` or `brew install postgresql pgbouncer`.',
  )
}

/** PostgreSQL and PgBouncer do not run as root. */
function getProcessOwner() {
  if (process.getuid() !== 0) return {}
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'nobody'])))
  return { uid, gid }
}

export function connectPostgres({ port }, options = {}) {
  return new Pool({ host, port, user: 'poppy', database: 'postgres', ...options })
}

/** Starts a server on a free loopback port. `prepare(directory, port, options)` returns its command line. */
async function startServer(prepare) {
  const owner = getProcessOwner()
  const directory = mkdtempSync(join(tmpdir(), 'poppy-postgres-'))
  if (owner.uid) chownSync(directory, owner.uid, owner.gid)
  const options = { ...owner, cwd: directory, env: { LC_ALL: 'C' } }
  const address = { kind: 'postgres', port: await findFreePort() }
  const [program, ...args] = await prepare(directory, address.port, options)
  let child
  // The server's own children have their own process groups, so they are found by parent.
  function signalAll(signal) {
    const children = execFileSync('sh', ['-c', `pgrep -P ${child.pid} || true`], { encoding: 'utf8' })
    for (const pid of [child.pid, ...children.split('\n').filter(Boolean)]) {
      try {
        process.kill(Number(pid), signal)
      } catch (error) {
        if (error.code !== 'ESRCH') throw error
      }
    }
  }
  const killOnExit = () => child.kill('SIGQUIT')

  const server = {
    address,
    connect: (poolOptions?) => connectPostgres(address, poolOptions),
    /** Runs one statement on its own connection, and returns the rows. */
    async query(text, values?) {
      const pool = connectPostgres(address).on('error', () => {})
      return (await pool.query(text, values).finally(() => pool.end())).rows
    },
    /** Also starts it again after `kill`, on the same port and files. */
    async start() {
      await waitUntil(() => {
        // After a kill, the server exits at start for as long as an old backend holds the shared memory.
        if (child?.exitCode !== null || child.signalCode)
          child = spawn(findProgram(program), args, { ...options, stdio: 'ignore' })
        return server.query('SELECT 1')
      })
      process.once('exit', killOnExit)
    },
    /** SIGKILL is a crash, SIGINT a clean shutdown. */
    async kill(signal = 'SIGKILL') {
      process.off('exit', killOnExit)
      if (child.exitCode !== null || child.signalCode !== null) return
      const exited = once(child, 'exit')
      if (signal === 'SIGKILL') signalAll(signal)
      else child.kill(signal)
      await exited
    },
    pause: () => signalAll('SIGSTOP'),
    resume: () => signalAll('SIGCONT'),
    async stop() {
      await server.kill('SIGQUIT')
      rmSync(directory, { recursive: true, force: true })
    },
  }
  await server.start()
  return server
}

export function startPostgres() {
  return startServer(async (directory, port, options) => {
    const data = join(directory, 'data')
    await promisify(execFile)(
      findProgram('initdb'),
      ['-D', data, '-U', 'poppy', '-A', 'trust', '-E', 'UTF8', '--no-sync'],
      options,
    )
    // No test cuts the power, and the operating system keeps a killed process's writes.
    return ['postgres', '-D', data, '-h', host, '-p', `${port}`, '-k', '', '-c', 'fsync=off']
  })
}

/** PgBouncer in transaction mode, in front of a new server. */
export async function startPgBouncer() {
  const postgres = await startPostgres()
  const bouncer = await startServer((directory, port) => {
    const file = join(directory, 'pgbouncer.ini')
    const settings = [
      `listen_addr = ${host}`,
      `listen_port = ${port}`,
      'unix_socket_dir =',
      'auth_type = any',
      'pool_mode = transaction',
      'default_pool_size = 3',
    ]
    writeFileSync(
      file,
      ['[databases]', `* = host=${host} port=${postgres.address.port} user=poppy`, '[pgbouncer]', ...settings, ''].join(
        '\n',
      ),
    )
    return ['pgbouncer', file]
  })
  return { ...bouncer, stop: () => Promise.all([bouncer.stop(), postgres.stop()]) }
}
