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
    define: { "process.env.NODE_ENV": '"production"' },
    // Some of Ink's dependencies are CommonJS.
    banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
    plugins: [withoutDevTools],
  });
  await build({
    ...common,
    entryPoints: ["client/tui/loader.ts"],
    outfile: "dist/tui-loader.cjs",
    format: "cjs",
    plugins: [mainAsBundle],
  });
}

/** Ink would load React's developer tools for anyone whose environment has DEV=true. */
const withoutDevTools = {
  name: "without-dev-tools",
  setup({ onLoad }) {
    onLoad({ filter: /\/ink\/build\/(utils|devtools)\.js$/ }, () => ({
      contents: "export const isDev = () => false;",
    }));
  },
};

const mainAsBundle = {
  name: "main-as-bundle",
  setup({ onResolve }) {
    onResolve({ filter: /^\.\/main$/ }, () => ({ path: "./tui.mjs", external: true }));
  },
};
