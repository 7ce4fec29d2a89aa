// Only lazy bundles may import this, since undici is slow to load.
import { Agent, type Dispatcher, EnvHttpProxyAgent, Pool } from "undici";
import { UserError } from "../../../shared/errors";

/** No proxy can reach what listens on this machine. */
const THIS_MACHINE = ["localhost", "127.0.0.1", "0.0.0.0", "[::1]"];

/** Returns what sends requests to `url`: through the proxy that the caller's variables name for it, if any. */
export function createDispatcher(url: URL, env: Record<string, string>, options: Pool.Options = {}): Dispatcher {
  const variable = url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const read = (name: string): string => (env[name.toLowerCase()] || env[name] || "").trim();
  if (!read(variable) || THIS_MACHINE.includes(url.hostname)) return new Agent(options);
  const proxy = parseProxy(variable, read(variable));
  // For curl and gh a name stands for its subdomains too. undici wants a dot for that.
  const noProxy = read("NO_PROXY").replace(/(?<=^|[\s,])\w[^\s,]*/g, "$&,.$&");
  const factory = (origin: string | URL, given: object): Dispatcher => new Pool(origin, { ...given, ...options });
  // Many proxies tunnel only to port 443, so plain http is sent to them as it is.
  const routes = { httpProxy: proxy, httpsProxy: proxy, noProxy, proxyTunnel: false };
  return withoutWarnings(() => new EnvHttpProxyAgent({ ...options, ...routes, factory }));
}

function parseProxy(variable: string, address: string): string {
  const proxy = URL.parse(address.includes("://") ? address : `http://${address}`);
  if (proxy && /^https?:$/.test(proxy.protocol)) return proxy.href;
  // The address may hold a password, so it is not quoted.
  const hint = "Set it like http://proxy.example.com:3128, or unset it.";
  throw new UserError("bad_usage", `${variable} is not the address of an http or https proxy`, hint);
}

/** undici calls its agent experimental, on the stderr of the user's command. */
function withoutWarnings<T>(create: () => T): T {
  const { emitWarning } = process;
  process.emitWarning = (): void => {};
  try {
    return create();
  } finally {
    process.emitWarning = emitWarning;
  }
}
