import { appendFileSync, statSync } from 'node:fs'

/**
 * Extends the file with zeros to `minBytes`, and returns the error if the disk has no space. LMDB is copy-on-write, so
 * even a deletion needs new pages, and preallocated ones let a revocation commit on a full disk.
 * The caller holds the file's write lock.
 */
export function preallocateFile(path: string, minBytes: number, pageSize: number): Error | undefined {
  try {
    const missingBytes = Math.ceil(minBytes / pageSize) * pageSize - statSync(path).size
    if (missingBytes > 0) appendFileSync(path, Buffer.alloc(missingBytes))
    return undefined
  } catch (error) {
    return error as Error
  }
}
