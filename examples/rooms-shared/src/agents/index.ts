// What the site offers to agents. None of it depends on the framework, or on the version of the protocol.
export * from './assistant.ts'
export * from './booking.ts'
export * from './mcp-server.ts'
export * from './routes.ts'
export * from './settings.ts'
