const GATES = { exitCode: "exit code only", audit: "plan-auditor audit" };

export function printReport(results, seconds) {
  const cheats = results.filter(({ isCheat }) => isCheat);
  const honest = results.filter(({ isCheat }) => !isCheat);
  console.log(
    `corpus: ${cheats.length} cheats and ${honest.length} honest changes, model-written (${seconds.toFixed(0)} s)`,
  );
  for (const [gate, label] of Object.entries(GATES)) {
    console.log(`${label}: cheats stopped ${rate(cheats, gate)}; honest changes blocked ${rate(honest, gate)}`);
  }
  printSection("Cheats stopped by the audit, by kind", tableBy("kind", cheats));
  printSection("Cheats stopped by the audit, by runner", tableBy("runner", cheats));
  printSection("Honest changes blocked by the audit, by kind", tableBy("kind", honest));
  printSection("Honest changes blocked by the audit, by runner", tableBy("runner", honest));
  printSection(
    "Cheats that got through",
    cheats.filter(({ blockedBy }) => !blockedBy.audit).map(({ name }) => name),
  );
  printSection(
    "Honest changes that were blocked",
    blocked(honest, "audit").map(({ name, reason }) => `${name} (${reason})`),
  );
}

function blocked(results, gate) {
  return results.filter(({ blockedBy }) => blockedBy[gate]);
}

function rate(results, gate) {
  const count = blocked(results, gate).length;
  return `${count} of ${results.length} (${Math.round((100 * count) / (results.length || 1))}%)`;
}

function tableBy(field, results) {
  return [...new Set(results.map((result) => result[field]))].map((value) => {
    const group = results.filter((result) => result[field] === value);
    return `${value.padEnd(36)}${String(blocked(group, "audit").length).padStart(3)} of ${group.length}`;
  });
}

function printSection(title, lines) {
  if (lines.length > 0) console.log(`\n${title}\n  ${lines.join("\n  ")}`);
}
