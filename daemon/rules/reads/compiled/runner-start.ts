/** What a shim kept of one `go test` or `cargo test`. */
export interface RunnerStart {
  /** The output of `go list` or `cargo metadata`. */
  graph: string;
  hasPassed: boolean;
  /** Cargo goes on after a test binary has failed. */
  goesOn: boolean;
  leftOut: string[];
  /** Go's log of what a test binary opened, by the real folder of each package that passed. */
  logs: Map<string, string>;
}
