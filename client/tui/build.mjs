// Ink awaits at the top level, so it needs an ES module, and a loader in which `import()` stays what it is.
import { build } from "esbuild";

export async function buildTui(root) {
  const common = { absWorkingDir: root, bundle: true, platform: "node", target: "node20.19", logLevel: "warning" };
  await build({
    ...common,
    entryPoints: ["client/tui/main.ts"],
    outfile: "dist/tui.mjs",
    format: "esm",
    minifyWhitespace: true,
    minifySyntax: true,
    define: { "process.env.NODE_ENV": '"production"', "process.env.DEV": '"false"' },
    // Some of Ink's dependencies are CommonJS.
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
    plugins: [resolving(/^\.\/devtools\.js$/, "./devtools.js")],
  });
  await build({
    ...common,
    entryPoints: ["client/tui/loader.ts"],
    outfile: "dist/tui-loader.cjs",
    format: "cjs",
    plugins: [resolving(/^\.\/main$/, "./tui.mjs")],
  });
}

/** Leaves an import out of the bundle, to be found at `path` if it is ever reached. */
function resolving(filter, path) {
  return { name: "external", setup: ({ onResolve }) => onResolve({ filter }, () => ({ path, external: true })) };
}
