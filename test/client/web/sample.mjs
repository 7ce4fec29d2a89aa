// A small project and its plans, for the screenshots.
const testOf = (name, truth) => `const { test } = require("node:test");
const assert = require("node:assert");
const { search } = require("../src/search");

test("${name}", () => {
  ${truth};
});
`;
const node = (file) => ({ type: "run", cmd: `node --test test/${file}.test.js` });

export const BOARD = {
  "src/search.js": "exports.search = () => [];\n",
  "test/match.test.js": testOf("finds a title", 'assert.equal(search(["Fix login"], "login").length, 1)'),
  "test/accents.test.js": testOf("ignores accents", 'assert.equal(search(["Café menu"], "cafe").length, 1)'),
};

export const WORK = {
  half: { "src/search.js": "exports.search = (titles, query) => titles.filter((title) => title.includes(query));\n" },
  overlay: { "src/overlay.js": "exports.open = () => {};\n" },
  gutted: {
    "test/accents.test.js": testOf("ignores accents", 'assert.equal(search(["Café menu"], "Café").length, 1)'),
  },
};

const MARKDOWN = `## Approach

Pressing \`/\` opens a search box over the board. It filters the tasks on every keystroke, ignoring **accents and case**, so “cafe” finds “Café menu”.

\`\`\`mermaid
flowchart LR
  Box[Search box] --> Fold[Fold accents] --> Match{{Match titles}}
  Match -->|found| List[Ranked results]
  Match -->|none| Empty[Empty state]
\`\`\`

## Changes

| File | Change |
| --- | --- |
| \`src/search.js\` | Match and rank titles |
| \`src/overlay.js\` | The search box and its keys |

- [x] Measure a scan of the largest board
- [ ] Keep the query in the address, as [URLSearchParams](https://developer.mozilla.org/) writes it

\`\`\`js
const fold = (text) => text.normalize("NFD").replace(/\\p{M}/gu, "").toLowerCase();
\`\`\`

> Descriptions and comments are out of scope.

## The overlay

\`\`\`wireframe
Wireframe #search w=520 h=220
  Stack column gap=2
    TextField "Search tasks"
    List
      ListItem "Café menu"
      ListItem "Cafeteria opening hours"
\`\`\`
`;

export const SEARCH = {
  "plan.md": MARKDOWN,
  "plan.json": {
    schema_version: 1,
    title: "Search the board by title",
    summary: "Add a search overlay that filters tasks as you type.",
    questions: [
      {
        id: "scope",
        kind: "single_choice",
        prompt: "Should search include archived tasks?",
        rationale: "Archived tasks are hidden everywhere else.",
        required: true,
        options: [
          { id: "no", label: "No", description: "Only tasks on the board." },
          { id: "yes", label: "Yes", description: "Listed last, and dimmed." },
        ],
        recommended_options: ["no"],
      },
      {
        id: "fields",
        kind: "multiple_choice",
        prompt: "What should a result show?",
        options: [
          { id: "column", label: "Its column" },
          { id: "owner", label: "Its owner" },
        ],
      },
      { id: "empty", kind: "free_text", prompt: "What should it say when nothing matches?" },
    ],
  },
  "checks.json": {
    task: "Search the board by title",
    steps: [
      { id: 1, title: "Match titles", verify: [node("match")] },
      { id: 2, title: "Ignore accents and case", verify: [node("accents")] },
      {
        id: 3,
        title: "Keep the rest passing",
        verify: [
          { type: "run", cmd: "node --test" },
          { type: "file_exists", path: "src/overlay.js" },
        ],
      },
    ],
  },
};

const DIAGRAMS = [
  "sequenceDiagram\n  Board->>Canvas: draw columns\n  Note over Canvas: once a frame\n  Canvas-->>Board: hit test",
  'pie title Time in a frame\n  "Layout": 55\n  "Paint": 30\n  "Script": 15',
  "erDiagram\n  COLUMN ||--o{ TASK : holds\n  TASK {\n    string title\n    int rank\n  }",
]
  .map((source) => `\`\`\`mermaid\n${source}\n\`\`\``)
  .join("\n\n");

const prose = (title, summary, questions = []) => ({
  "plan.md": summary,
  "plan.json": { schema_version: 1, title, summary, questions },
});

export const MORE_PLANS = {
  export: {
    task: "BOARD-47",
    files: prose(
      "Export a board as CSV",
      "One row for each task, streamed so that large boards do not fill the memory.",
    ),
  },
  keys: {
    task: "BOARD-51",
    files: prose("Rotate the session keys", "Accept the old key for a day, then drop it.", [
      { id: "when", kind: "free_text", prompt: "When?", required: true },
    ]),
  },
  rewrite: {
    task: "BOARD-38",
    files: { ...prose("Move the board to a canvas", "Draw the columns by hand for speed."), "plan.md": DIAGRAMS },
    verdict: "plan.reject",
  },
};

export function revisedSearch() {
  const markdown = MARKDOWN.replace("on every keystroke", "once typing pauses").replace(
    "- [ ] Keep",
    "- [ ] Fold with the reader's locale\n- [ ] Keep",
  );
  return { ...SEARCH, "plan.md": markdown };
}

export function weakenedSearch() {
  const checks = SEARCH["checks.json"];
  return { ...SEARCH, "checks.json": { ...checks, steps: checks.steps.slice(0, 1) } };
}

export function bundle(name, files) {
  return Object.fromEntries(
    Object.entries(files).map(([file, content]) => [`.plan-auditor/plans/${name}/${file}`, content]),
  );
}
