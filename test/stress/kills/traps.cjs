// Preloaded into the product's processes. A timer would seldom hit moments as short as these, so the test leaves a
// file that names one, and the process that reaches it first takes the file and kills itself.
const childProcess = require("node:child_process");
const fs = require("node:fs");

const role = process.argv.includes("supervisor") ? "daemon" : "client";

function reach(moment) {
  try {
    fs.unlinkSync(`${process.env.HOME}/${role} ${moment}`);
  } catch {
    return;
  }
  process.kill(process.pid, "SIGKILL");
}

const { renameSync } = fs;
fs.renameSync = (from, to) => {
  const subject = /\/(head|archive)[./]/.exec(to)?.[1];
  reach(`before ${subject}`);
  renameSync(from, to);
  reach(`after ${subject}`);
};

const { spawn } = childProcess;
childProcess.spawn = (program, args, options) => {
  const child = spawn(program, args, options);
  if (options?.env?.PLAN_AUDITOR_AGENT) reach("after spawn");
  return child;
};
