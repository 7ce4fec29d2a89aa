// An action and its actors, for the screenshots of a run.
const CSV = `const COLUMNS = ["id", "title", "state"];

/** One line for each task, under a line of headings. */
exports.toCsv = (tasks) => {
  const rows = tasks.map((task) => COLUMNS.map((column) => task[column]));
  return [COLUMNS, ...rows].map((row) => row.join(",")).join("\\n");
};
`;
const run = (cmd) => ({ type: "run", cmd });
const STRATEGY = {
  title: "Export the board",
  approach: "Write a small CSV module with no dependency, then document it",
  rationale: "The board has three plain columns, so a library would cost more than it saves.",
  alternatives: ["Use a CSV library", "Export JSON and convert it in the browser"],
  confidence: 0.8,
  milestones: [
    {
      title: "Export",
      steps: [
        {
          title: "Write the CSV module",
          description: "Add toCsv to src/export.js.",
          checks: [run("node --check src/export.js")],
        },
        { title: "Document the export", executor: "AGENT" },
      ],
    },
  ],
};
const REPLIES = {
  complexity: { is_complex: true, assessment: "It adds a module and its docs." },
  estimation: { minutes: 6, tokens: 24000, risk: "low", rationale: "Two small files." },
  invariant: { set_aside: [{ number: 3, reason: "It repeats the first." }] },
};
const ADVISER = `console.log(JSON.stringify(${JSON.stringify(REPLIES)}[process.env.PLAN_AUDITOR_ROLE] ?? ${JSON.stringify(STRATEGY)}))`;
const WORKER = `
  const fs = require("fs"), prompt = fs.readFileSync(0, "utf8");
  const csv = ${JSON.stringify(CSV)};
  fs.writeFileSync("src/export.js", prompt.includes("semicolons") ? csv.replace('join(",")', 'join(";")') : csv);
  fs.writeFileSync("README.md", "# Board\\n\\nTasks, in columns that export as CSV.\\n");
  fs.writeFileSync("export.ico", Buffer.from([0, 0, 1, 0]));
  console.log("I added toCsv, and named it in the README.");`;
const BULK = `${WORKER}
  fs.mkdirSync("tables", { recursive: true });
  fs.writeFileSync("tables/all.csv", Array.from({ length: 20000 }, (_, n) => n + ",Task " + n + ",open\\r\\n").join(""));
  for (let n = 0; n < 400; n++) fs.writeFileSync("tables/week-" + n + ".csv", "id,title,state\\n");`;
const node = (script) => ({ argv: ["node", "-e", script] });

export const EXPORT = {
  "README.md": "# Board\n\nTasks, in columns.\n",
  ".plan-auditor/supervisor.json": {
    actors: {
      "local/adviser": node(ADVISER),
      "local/worker": node(WORKER),
      "local/bulk": node(BULK),
      "local/idle": node("console.log('done')"),
      "local/slow": node("setInterval(() => {}, 1000)"),
    },
  },
  ".plan-auditor/actions/export.json": {
    name: "board/export",
    description: "Export the board as {{format}}",
    definition_of_done: "toCsv gives a line for each task, and the README says so.",
    arguments: { format: { default: "CSV" } },
    strategy_actor: "local/adviser",
    estimation_actor: "local/adviser",
    invariant_actor: "local/adviser",
    execution_actor: "local/worker",
    automation_profile: "trusted",
    invariants: [
      "Add no dependency",
      { text: "The search module stays", check: { type: "file_exists", path: "src/search.js" } },
      "Install nothing",
    ],
    checks: [run("grep -q CSV README.md")],
  },
};

export const QUOTING = {
  bundle: {
    "plan.md": "## Approach\n\nQuote every field, and double the quotes inside it.\n",
    "plan.json": { schema_version: 1, title: "Quote the exported fields" },
    "checks.json": {
      task: "Quote fields",
      steps: [{ id: 1, title: "Quote", verify: [run("grep -q quote src/export.js")] }],
    },
  },
  work: {
    "src/export.js": `const quote = (field) => \`"\${String(field).replaceAll('"', '""')}"\`;\n${CSV.replace("row.join", "row.map(quote).join")}`,
  },
};
