// Holds the write lock of an LMDB file until standard input has data. It exits after 10 s, so a blocked parent fails its test.
import { spawnSync } from 'node:child_process'
import { writeSync } from 'node:fs'
import { open } from 'lmdb'

const path = process.argv[2]
open({ path, overlappingSync: false, noSync: path.endsWith('replay.mdb') }).transactionSync(() => {
  writeSync(1, 'locked')
  spawnSync('head', ['-n', '1'], { stdio: ['inherit', 'ignore', 'ignore'], timeout: 10_000 })
})
