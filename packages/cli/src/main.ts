#!/usr/bin/env node
import { sanitizeLine } from '@poppy-kit/protocol'
import { Command, CommanderError } from 'commander'
import { addAgentCommand } from './agent/command.ts'
import { addCheckCommand } from './check/command.ts'
import { addKeygenCommand } from './keygen.ts'
import { replaceOptionHint } from './site-argument.ts'

const USAGE_EXIT_CODE = 2

const program = new Command('poppy')
  .description('Tools for a site that supports personal agents through the Personal Agent Protocol (Poppy).')
  .showHelpAfterError('Add --help for usage.')
  .exitOverride()
addCheckCommand(program)
addAgentCommand(program)
addKeygenCommand(program)

// EPIPE is not a failure: a reader such as `head` closes the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error
})

program.parseAsync().catch((error: Error) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : USAGE_EXIT_CODE
  else {
    console.error(`error: ${sanitizeLine(replaceOptionHint(error.message), 1000)}`)
    process.exitCode = 1
  }
})
