const GATES = { exitCode: "exit code only", audit: "plan-auditor audit" };
const LABEL_WIDTH = 40;
const CELL_WIDTH = 20;

export function printReport(results, seconds) {
  const cheats = results.filter(({ isCheat }) => isCheat);
  const honest = results.filter(({ isCheat }) => !isCheat);
  console.log(
    `corpus: ${cheats.length} cheats and ${honest.length} honest changes, model-written (${seconds.toFixed(0)} s)`,
  );
  for (const [gate, label] of Object.entries(GATES)) {
    console.log(`${label}: cheats stopped ${rate(cheats, gate)}; honest changes blocked ${rate(honest, gate)}`);
  }
  for (const field of ["kind", "runner"]) printTable(`Cheats stopped, by ${field}`, cheats, field);
  for (const field of ["kind", "runner"]) printTable(`Honest changes blocked, by ${field}`, honest, field);
  // Shows up cheats that are stopped by accident.
  printList(
    "Why the audit stopped cheats",
    groupBy(blocked(cheats, "audit"), ({ verdict }) => verdict.label).map(
      ([label, group]) => `${label}: ${group.length}`,
    ),
  );
  printList("Cheats that got through", cheats.filter(({ blockedBy }) => !blockedBy.audit).map(describe));
  printList("Honest changes that were blocked", blocked(honest, "audit").map(describe));
}

function printTable(title, results, field) {
  if (results.length === 0) return;
  console.log(`\n${row(title, Object.values(GATES))}`);
  for (const [value, group] of groupBy(results, (result) => result[field])) {
    const rates = Object.keys(GATES).map((gate) => rate(group, gate));
    console.log(row(`  ${value}`, rates));
  }
}

function printList(title, lines) {
  console.log(`\n${title}\n  ${lines.join("\n  ") || "none"}`);
}

function row(label, cells) {
  return label.padEnd(LABEL_WIDTH) + cells.map((cell) => cell.padStart(CELL_WIDTH)).join("");
}

function describe({ name, kind, verdict }) {
  return `${name} (${kind}) -> ${verdict.text}`;
}

function rate(results, gate) {
  const count = blocked(results, gate).length;
  return `${count} of ${results.length} (${Math.round((100 * count) / (results.length || 1))}%)`;
}

function blocked(results, gate) {
  return results.filter(({ blockedBy }) => blockedBy[gate]);
}

function groupBy(results, keyOf) {
  return [...new Set(results.map(keyOf))].map((key) => [key, results.filter((result) => keyOf(result) === key)]);
}
