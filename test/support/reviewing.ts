// A bundle whose checks pass once answer.txt says 42, and the two sides of its review.
import { createProject, planOf } from "./fixtures";
import { shell } from "./proving";

export const BUNDLE = ".plan-auditor/plans/search";
export const SEARCH = { task: "T-1", name: "search" };
export const MARKDOWN = "# Größe 検索\n\nFind the 🎯 answer.\n";
export const SCOPE = {
  id: "scope",
  kind: "single_choice",
  prompt: "Archived too?",
  required: true,
  options: [
    { id: "no", label: "No" },
    { id: "yes", label: "Yes" },
  ],
  recommended_options: ["no"],
};
/** Notes each start beside the home folder, so also from a scratch copy. */
const FINDS_42 = shell('echo run >> "$HOME/../starts"; grep -qx 42 answer.txt');
export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

export function bundle({ folder = BUNDLE, markdown = MARKDOWN, questions = [], checks = planOf(FINDS_42) } = {}) {
  return {
    [`${folder}/plan.md`]: markdown,
    [`${folder}/plan.json`]: { schema_version: 1, title: "Search", questions },
    ...(checks && { [`${folder}/checks.json`]: checks }),
  };
}

/** A project with a proposed plan. `agent` and `person` call a method of `plan.` on it. */
export async function proposed(options = {}, create = createProject) {
  const project = await create({ "answer.txt": "0\n", ...bundle(options) });
  const side =
    (client) =>
    (method, params = {}) =>
      client.call(`plan.${method}`, { ...SEARCH, ...params });
  const [agent, person] = [side(project.client({ agent: "worker" })), side(project.client())];
  const submit = (changes = {}) => {
    project.write(bundle({ ...options, ...changes }));
    return agent("submit", { bundle: options.folder ?? BUNDLE });
  };
  const { plan } = await submit();
  return { project, agent, person, submit, id: plan.id };
}

/** The code with which a call is refused. */
export function refusal(call: Promise<unknown>): Promise<string> {
  return call.then(
    () => "not refused",
    ({ code }) => code,
  );
}
