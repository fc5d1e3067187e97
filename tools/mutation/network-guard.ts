// With the address guard removed, the kit would connect to whatever a test names. Here it reaches only the tests' own servers.
import dns, { Resolver } from 'node:dns/promises'
import { isIP, Server, Socket } from 'node:net'

function installNetworkGuard() {
  const ownPorts = new Set()
  const { listen } = Server.prototype
  Server.prototype.listen = function (...parameters) {
    this.prependOnceListener('listening', () => ownPorts.add(this.address().port))
    return listen.apply(this, parameters)
  }

  const { connect } = Socket.prototype
  Socket.prototype.connect = function (...parameters) {
    const { host, port, lookup } = parameters.flat()[0]
    const isOwn = /^(127\.0\.0\.1|(.+\.)?localhost)$/.test(host) && ownPorts.has(Number(port))
    if (isOwn) return connect.apply(this, parameters)
    this.connecting = true
    const blocked = Object.assign(new Error(`${host}:${port} is not a test server.`), { code: 'ECONNREFUSED' })
    // The kit's own lookup still runs, but queries no name server.
    if (lookup && !isIP(host)) lookup(host, { all: true }, (error) => this.destroy(error ?? blocked))
    else setImmediate(() => this.destroy(blocked))
    return this
  }

  dns.lookup = Resolver.prototype.resolve4 = Resolver.prototype.resolve6 = async () => []
  return true
}

// Setup files run again for each test file.
globalThis.hasNetworkGuard ??= installNetworkGuard()
