#!/usr/bin/env node
// A hook runs before each of an agent's tools, so it skips the command table and its parser.
const words = process.argv.slice(2);

if (words[0] === "hook" && words.length > 1 && !words.includes("--help") && !words.includes("-h"))
  void import("../hooks/run").then(({ runHook }) => runHook(words.slice(1)));
else void import("./run").then(({ runCommandLine }) => runCommandLine(words));
