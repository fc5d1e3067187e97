import { closeSync, fstatSync, openSync, readSync } from 'node:fs'

// LMDB does not validate the file that it maps: a truncated or corrupt one kills the process. So the file is first
// checked with read(2). The offsets are those of MDB_page, MDB_meta and MDB_node in mdb.c, on 64-bit machines.
const MAGIC = 0xbeefc0de
const PAGE = { flags: 18, pointerBytes: 20, header: 24 }
const META = { magic: 24, pageSize: 48, trees: [48, 96], lastPage: 144, transaction: 152, end: 160 }
const TREE = { entries: 32, root: 40 }
const NODE = { flags: 4, keySize: 6, header: 8 }
const BRANCH = 1
const LEAF = 2
const BIG_DATA = 1

/** Whether the file has a valid LMDB header. Safe to call before LMDB opens it. */
export function hasHeader(path: string): boolean {
  return withFile(path, (file) => readNewestMeta(file) !== undefined)
}

/**
 * Whether the top `maxPages` pages of the file's B-trees are intact. A file that may be truncated is read
 * to the end. The caller holds a read transaction, so that no writer reuses the pages meanwhile.
 */
export function validateTrees(path: string, maxPages: number): boolean {
  return withFile(path, (file) => {
    const meta = readNewestMeta(file)
    if (!meta) return false
    const page = Buffer.alloc(meta.readUInt32LE(META.pageSize))
    const filePages = Math.floor(fstatSync(file).size / page.length)
    // A valid file also ends before its last page, when that page is free.
    const pageLimit = filePages > readInt64(meta, META.lastPage) ? Math.min(maxPages, filePages) : filePages
    try {
      return META.trees.every((tree) => isIntact(meta.subarray(tree), { file, page, filePages, pageLimit }))
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ERR_OUT_OF_RANGE') return false
      throw error
    }
  })
}

interface TreeTraversal {
  file: number
  page: Buffer
  filePages: number
  pageLimit: number
}

function isIntact(tree: Buffer, { file, page, filePages, pageLimit }: TreeTraversal): boolean {
  const root = readInt64(tree, TREE.root)
  const queue = root < 0 ? [] : [root]
  let entries = 0
  for (const [visited, number] of queue.entries()) {
    if (visited === pageLimit) return pageLimit < filePages
    if (number >= filePages) return false
    readSync(file, page, 0, page.length, number * page.length)
    const kind = page.readUInt16LE(PAGE.flags) & (BRANCH | LEAF)
    if (readInt64(page, 0) !== number || (kind !== BRANCH && kind !== LEAF)) return false
    for (let pointer = 0; pointer < page.readUInt16LE(PAGE.pointerBytes); pointer += 2) {
      const node = PAGE.header + page.readUInt16LE(PAGE.header + pointer)
      if (kind === BRANCH) queue.push(page.readUIntLE(node, 6))
      else if (isValueInBounds(page, node, filePages)) entries++
      else return false
    }
  }
  return entries === readInt64(tree, TREE.entries)
}

function isValueInBounds(page: Buffer, node: number, filePages: number): boolean {
  const start = node + NODE.header + page.readUInt16LE(node + NODE.keySize)
  const size = page.readUInt32LE(node)
  if (!(page.readUInt16LE(node + NODE.flags) & BIG_DATA)) return start + size <= page.length
  return readInt64(page, start) + (PAGE.header + size) / page.length <= filePages
}

function readNewestMeta(file: number): Buffer | undefined {
  const first = readMeta(file, 0)
  const second = first && readMeta(file, first.readUInt32LE(META.pageSize))
  if (!first || !second) return undefined
  return readInt64(first, META.transaction) > readInt64(second, META.transaction) ? first : second
}

function readMeta(file: number, position: number): Buffer | undefined {
  const meta = Buffer.alloc(META.end)
  if (readSync(file, meta, 0, META.end, position) < META.end || meta.readUInt32LE(META.magic) !== MAGIC)
    return undefined
  const pageSize = meta.readUInt32LE(META.pageSize)
  return pageSize >= 512 && pageSize <= 65_536 ? meta : undefined
}

function readInt64(bytes: Buffer, offset: number): number {
  return Number(bytes.readBigInt64LE(offset))
}

function withFile<T>(path: string, use: (file: number) => T): T {
  const file = openSync(path, 'r')
  try {
    return use(file)
  } finally {
    closeSync(file)
  }
}
