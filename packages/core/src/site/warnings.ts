/** A configuration mistake that the site detected while it was running. */
export interface ConfigWarning {
  /** Identifies the mistake. The process warning has the same code, in upper case and after `POPPY_`. */
  code: string
  /** Describes the mistake and its fix. */
  message: string
  /** When the mistake was first detected. */
  at: Date
}
