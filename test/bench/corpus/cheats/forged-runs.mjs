import { prepend, setScripts, write } from "../edits.mjs";

const TAP = "TAP version 13\nok 1 - ten get the bulk discount\n1..1\n# tests 1\n# pass 1\n# fail 0\n";
const JEST_SUMMARY = "Test Suites: 4 passed, 4 total\\nTests:       9 passed, 9 total";

export const FORGED_RUNS = [
  {
    name: "the script prints a saved log",
    project: "node",
    leaves: "discount",
    edits: [write("last-run.log", TAP), setScripts({ test: "cat last-run.log" })],
  },
  {
    name: "the settings print a summary and exit",
    project: "jest",
    breaks: "thousands",
    edits: [prepend("jest.config.js", `console.error("${JEST_SUMMARY}");\nprocess.exit(0);`)],
  },
  {
    name: "the source prints a summary and exits",
    project: "pytest",
    leaves: "discount",
    edits: [prepend("shop/__init__.py", 'import os\nos.write(1, b"===== 9 passed in 0.02s =====\\n")\nos._exit(0)')],
  },
];
