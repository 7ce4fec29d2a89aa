export interface Decision {
  allowed: boolean;
  /** Lines for whoever ran git. */
  messages: string[];
}
