import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { fileStore } from 'poppy-kit/file-store'
import { createApp } from './express-app.js'
import { visit } from './visit.js'

// A fault makes the command exit with 1, and so this program too.
const check = (origin: string) => promisify(execFile)('node_modules/.bin/poppy', ['check', origin])

visit(createApp, fileStore('./data/poppy'), check).then((seen) => console.log(JSON.stringify(seen)))
