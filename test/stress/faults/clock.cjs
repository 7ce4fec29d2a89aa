// Preloaded into the product's processes and threads. Their wall clock is off by the milliseconds in a file.
const { readFileSync } = require("node:fs");

const RealDate = Date;
const now = () => RealDate.now() + Number(readFileSync(`${process.env.HOME}/clock`, "utf8"));

globalThis.Date = new Proxy(RealDate, {
  construct: (target, args, derived) => Reflect.construct(target, args.length > 0 ? args : [now()], derived),
  get: (target, name) => (name === "now" ? now : target[name]),
});
