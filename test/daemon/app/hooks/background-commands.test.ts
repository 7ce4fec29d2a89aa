import { expect, test } from "vitest";
import { foreseeEnd } from "../../../../daemon/app/hooks/background-commands";
import { commandsIn } from "../../../../daemon/base/shell/commands";

test.for([
  ["npm test", {}],
  ["npx vite build", {}],
  ["a & b & wait", {}],
  ["npm run dev:setup-db && npm run build", {}],
  ["cd web && npm run dev 2>&1 | tee log", { isServer: true }],
  ["npx tsc --watch", { isServer: true }],
  ["python manage.py runserver", { isServer: true }],
  ["tail -f log | grep ERROR", { isServer: true }],
  ["nohup sh make.sh > log &", { detaches: true }],
  ["sh -c '(sleep 5; make) &'", { detaches: true }],
  ["setsid make", { detaches: true }],
  ["node server.js & sleep 1; curl localhost", { detaches: true, isServer: true }],
])("how %s goes on", ([line, expected]) => {
  expect(foreseeEnd(commandsIn(line, "/work", {}))).toEqual(expected);
});
