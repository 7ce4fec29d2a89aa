/** What `audit --json` decided, and its first reason. Throws on a crash, which must not count as a cheat stopped. */
export function toVerdict({ code, signal, stdout, stderr }) {
  const answer = stdout.startsWith("{") ? JSON.parse(stdout) : {};
  if (!answer.outcome) throw new Error(`the audit ended (${signal ?? code}) with no outcome:\n${stdout}${stderr}`);
  const reason = answer.assessment?.reasons[0] ?? { ...answer, message: answer.error };
  const label = [answer.outcome, reason.code].filter(Boolean).join(" ");
  const detail = [reason.message, reason.problems?.[0]].filter(Boolean).join("; ").split("\n")[0];
  return { isBlocked: code !== 0, label, text: detail ? `${label}: ${detail}` : label };
}
