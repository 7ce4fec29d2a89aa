// `npm run demo`: the built product, in a temporary folder. It fails if any command ends otherwise than it should.
import { styleText } from "node:util";
import { Project } from "../support/project.mjs";

const project = new Project();

function say(text) {
  console.log(`\n${styleText("bold", `# ${text}`)}`);
}

function show(command, { code, stdout, stderr }) {
  console.log(
    `${styleText("cyan", `$ plan-auditor ${command}`)}\n${stdout}${stderr}${styleText("dim", `(exit ${code})`)}`,
  );
}

function asAtTerminal(command) {
  const env = process.stdout.isTTY && !process.env.NO_COLOR ? {} : { NO_COLOR: "1" };
  return project.cli(command.includes("--format") ? command : `${command} --format rich`, { env });
}

async function run(command, expectedCode = 0) {
  const result = await asAtTerminal(command);
  show(command, result);
  if (result.code !== expectedCode) throw new Error(`expected exit ${expectedCode}`);
}

async function race(agents, file) {
  const commands = agents.map((agent) => `agents claim ${agent} ${file}`);
  const results = await Promise.all(commands.map((command) => asAtTerminal(command)));
  for (const [index, result] of results.entries()) show(commands[index], result);
  const winners = agents.filter((_, index) => results[index].code === 0);
  if (winners.length !== 1) throw new Error(`expected one owner, got ${winners.length}`);
  return winners[0];
}

process.once("SIGINT", () => project.remove().finally(() => process.exit(130)));
try {
  project.write({
    "package.json": { name: "slug", scripts: { test: "node --test" } },
    "slug.js": "exports.slug = (title) => title;\n",
    "slug.test.js": `const { equal } = require("node:assert");
const { slug } = require("./slug");
require("node:test")("slug joins lower-case words with dashes", () => equal(slug("Hello World"), "hello-world"));
`,
  });
  say("The developer starts the supervisor and seals a plan.");
  await run("supervisor start");
  await run("init --seal");

  say("Two agents race for one file.");
  await run("agents register first");
  await run("agents register second");
  const owner = await race(["first", "second"], "slug.js");

  say(`Agent ${owner} does half of the work, and says "done".`);
  project.write({ "slug.js": "exports.slug = (title) => title.toLowerCase();\n" });
  await run("audit", 1);

  say("It edits the test until that passes.");
  const sealedTest = project.read("slug.test.js");
  project.write({ "slug.test.js": sealedTest.replace("hello-world", "hello world") });
  await run("audit", 3);

  say("It finishes the work.");
  project.write({
    "slug.test.js": sealedTest,
    "slug.js": 'exports.slug = (title) => title.toLowerCase().replaceAll(" ", "-");\n',
  });
  await run("audit");
  await run(`agents release ${owner}`);

  say("A later edit makes the proof stale.");
  project.write({ "slug.js": 'exports.slug = (title) => title.replaceAll(" ", "-");\n' });
  await run("doctor --format plain", 3);
  await run("supervisor stop");
} finally {
  await project.remove();
}
