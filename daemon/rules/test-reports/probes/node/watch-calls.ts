import { attempt } from "./log";

type Callable = (...args: unknown[]) => unknown;

/** Shows `observe` the arguments of each call or construction. A proxy keeps the function's name and properties. */
export function watchCalls(holder: object, name: string, observe: (args: unknown[], self?: unknown) => void): void {
  const functions = holder as Record<string, Callable | undefined>;
  const original = attempt(() => functions[name]);
  if (typeof original !== "function") return;
  const watched: Callable = new Proxy(original, {
    apply(target, self, args): unknown {
      attempt(() => observe(args, self));
      return Reflect.apply(target, self, args);
    },
    construct(target, args, subclass): object {
      attempt(() => observe(args));
      return Reflect.construct(target, args, subclass === watched ? target : subclass);
    },
  });
  attempt(() => Object.assign(functions, { [name]: watched }));
}
