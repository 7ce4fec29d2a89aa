// A backlog in the files that `issue import` reads, for the tests and the screenshots.
const task = (id, title, files, commands, criteria) => ({
  id,
  title,
  files: files.map((path) => ({ path })),
  test: { commands },
  acceptance: { criteria },
});
const bound = (id, approach, ...tasks) => ({ id, approach, tasks, is_bound: true });

const ISSUES = [
  {
    id: "ISS-1",
    title: "Search misses accented titles",
    priority: 2,
    tags: ["search", "bug"],
    source_url: "https://example.invalid/board/issues/1",
    context: "Searching for **cafe** does not find `Café opening`.\n\n1. Add the task\n2. Press `/`, and type the word",
    feedback: [
      {
        type: "failure",
        stage: "execute",
        created_at: "2026-01-05T10:00:00Z",
        content: {
          solution_id: "SOL-lower",
          task_id: "T1",
          error_type: "test_failure",
          message: "not ok 3 - finds accented titles\n  expected: 1\n  actual: 0",
        },
      },
    ],
    solutions: [
      {
        id: "SOL-lower",
        approach: "Compare in lower case.",
        tasks: [
          task("T1", "Lower both sides", ["src/search.js"], ["node --test test/search.test.js"], ["It is found"]),
        ],
      },
      {
        id: "SOL-fold",
        description: "Fold accents when a task is stored",
        approach: "Keep a folded title beside each task, and search that.",
        failure_analysis: { previous_failures: ["Lower case keeps the accents"], prevention_steps: { keep: 1 } },
        tasks: [
          task(
            "T1",
            "Fold titles",
            ["src/board.js", "src/search.js"],
            ["node --test test/search.test.js"],
            ["It is found"],
          ),
          task("T2", "Describe it", ["README.md"], [], ["The README says that accents are ignored"]),
        ],
      },
    ],
  },
  {
    id: "ISS-2",
    title: "Archived tasks come back after a reload",
    priority: 1,
    status: "planned",
    bound_solution_id: "SOL-flag",
    solutions: [bound("SOL-flag", "Store the flag.", task("T1", "Save it", ["src/board.js"], ["node --test"], []))],
  },
  {
    id: "ISS-3",
    title: "Name the keys in the help",
    status: "planned",
    bound_solution_id: "SOL-help",
    solutions: [
      bound("SOL-help", "List them.", task("T1", "Add a table", ["docs/help.md"], [], ["Every key is named"])),
    ],
  },
  { id: "ISS-4", title: "Print the board", priority: 4, tags: ["idea"], solutions: [] },
];

/** The files of the folder `backlog`. `first` overrides fields of the first issue, and `more` are further issues. */
export function backlog(first = {}, more = []) {
  const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
  const issues = [{ ...ISSUES[0], ...first }, ...ISSUES.slice(1), ...more];
  return Object.fromEntries([
    ["backlog/issues.jsonl", lines(issues.map(({ solutions, ...issue }) => issue))],
    ...issues.flatMap(({ id, solutions }) =>
      solutions?.length ? [[`backlog/solutions/${id}.jsonl`, lines(solutions)]] : [],
    ),
  ]);
}
