type Listener = (message: string) => void

/** This process's listeners for each channel of a store. */
export class Watchers {
  readonly #channels = new Map<string, Set<Listener>>()

  /** The number of watched channels. */
  get size(): number {
    return this.#channels.size
  }

  /** Returns a function that removes the listener, and then calls `onUnwatched` if it was the channel's last. */
  add(channel: string, listener: Listener, onUnwatched?: () => void): () => void {
    // The wrapper lets one function subscribe twice and unsubscribe each independently.
    const watch: Listener = (message) => listener(message)
    const listeners = this.#channels.getOrInsertComputed(channel, () => new Set()).add(watch)
    return () => {
      if (!listeners.delete(watch) || listeners.size > 0) return
      this.#channels.delete(channel)
      onUnwatched?.()
    }
  }

  emit(channel: string, message: string): void {
    const listeners = this.#channels.get(channel)
    if (!listeners) return
    for (const listener of [...listeners]) {
      try {
        if (listeners.has(listener)) listener(message)
      } catch (error) {
        // A listener's error must not affect the publisher or other listeners.
        process.emitWarning(error as Error)
      }
    }
  }
}
