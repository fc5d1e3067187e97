import type { Site, Store } from 'poppy-kit'

export interface MountOptions {
  /** The site's public URL. */
  origin: string
  /** The kit's store. Defaults to a file store in `data/`. */
  store?: Store
}

export interface StartOptions extends Omit<MountOptions, 'origin'> {
  /** Defaults to a free port. */
  port?: number
  /** The site's own SQLite database. Defaults to a file in `data/`. */
  databasePath?: string
}

export interface Example {
  url: string
  site: Site
  close(): Promise<void>
}

export const COMPANY = {
  name: 'Rooms',
  versions: ['0.1', '1.0'] as const,
  scopes: { 'poppy:read': 'See your bookings', 'poppy:write': 'Book rooms, with your approval each time' },
  pages: { color: '#a8401f' },
}

/** The agents that may join a browser in draft 0.1: those on this machine. A deployed site lists those that it trusts. */
export const TRUSTED_AGENTS: string[] = ['127.0.0.1']

export const CANCEL_INSTRUCTIONS = 'Only the guest can cancel: log in to Rooms, open Bookings and choose the booking.'

export const TASKS: { excluded: { task: string; alternative: { instructions: string } }[] } = {
  excluded: [{ task: 'Cancel a booking', alternative: { instructions: CANCEL_INSTRUCTIONS } }],
}
