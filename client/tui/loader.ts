/** The commands run from the compile cache, where `import()` does not work. Node loads this file itself. */
export function loadTui(): Promise<typeof import("./main")> {
  return import("./main");
}
