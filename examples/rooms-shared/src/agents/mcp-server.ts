import { type NodeMcpRequestHandler, toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server'
import { approvalTool, mcpCaller } from 'poppy-kit'
import { z } from 'zod'
import type { Rentals } from '../site/index.ts'
import type { BookRoom } from './booking.ts'

/** The scope that each tool needs. The kit rejects any tool that is not listed. */
export const TOOL_SCOPES: Record<string, string[]> = {
  search_rooms: [],
  list_bookings: ['poppy:read'],
  book_room: ['poppy:write'],
}

const toToolResult = (value: unknown) => ({ content: [{ type: 'text' as const, text: JSON.stringify(value) }] })

/** Serves MCP 2026-07-28 and the older revisions. The SDK creates a server for each request. */
export function createMcpEndpoint(rentals: Rentals, bookRoom: BookRoom): NodeMcpRequestHandler {
  return toNodeHandler(createMcpHandler(() => createRoomsServer(rentals, bookRoom)))
}

function createRoomsServer(rentals: Rentals, bookRoom: BookRoom): McpServer {
  const server = new McpServer({ name: 'rooms', version: '1.0.0' })
  server.registerTool(
    'search_rooms',
    {
      description: 'The rooms that are free on a night',
      inputSchema: z.object({ date: z.iso.date(), guests: z.int().default(1) }),
    },
    (query) => toToolResult(rentals.searchRooms(query)),
  )
  server.registerTool('list_bookings', { description: "The user's bookings" }, (ctx) =>
    toToolResult(rentals.listBookings(mcpCaller(ctx).account as string)),
  )
  server.registerTool(
    'book_room',
    { description: 'Book a room for one night', inputSchema: z.object({ room: z.string(), date: z.iso.date() }) },
    approvalTool(bookRoom),
  )
  return server
}
