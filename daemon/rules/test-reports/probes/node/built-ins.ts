// Node lists each built-in module once it has loaded it, which is the one sign that `import` and `require` both give.
import { attempt } from "./log";

const { moduleLoadList } = process as unknown as { moduleLoadList: string[] };
const waiting = new Map<unknown, (() => void)[]>();

/** Calls `action` once the module is loaded. Loading it here would cost every process the time. */
export function onBuiltInLoaded(name: string, action: () => void): void {
  const entry = `NativeModule ${name}`;
  if (moduleLoadList.includes(entry)) {
    action();
    return;
  }
  if (Object.getPrototypeOf(moduleLoadList) === Array.prototype)
    Object.setPrototypeOf(moduleLoadList, new Proxy(Object.create(Array.prototype), { set }));
  waiting.set(entry, [...(waiting.get(entry) ?? []), action]);
}

function set(target: object, key: string | symbol, value: unknown, list: object): boolean {
  const isSet = Reflect.set(target, key, value, list);
  for (const action of waiting.get(value) ?? []) attempt(action);
  return isSet;
}
