// The reader's own code, which any sample may use without declaring it.
// biome-ignore-all lint/suspicious/noExplicitAny: these are whatever the reader has.
declare const users: { find(id: string | number): Promise<{ id: string } | undefined> }
declare const bookings: any
declare const rooms: any
declare const db: any
declare const mailer: any
