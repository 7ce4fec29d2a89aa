// Builds the browser app into dist/web/: two pages, and their assets under names that hold a hash of the content.
import { rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const ENTRIES = {
  app: "client/web/main.tsx",
  style: "client/web/styles/index.css",
  frame: "client/web/drawings/frame.ts",
  icon: "client/web/icon.svg",
};

export async function buildWebApp(root) {
  const folder = join(root, "dist", "web");
  rmSync(folder, { recursive: true, force: true });
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ENTRIES,
    outdir: join(folder, "assets"),
    entryNames: "[name]-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    target: ["chrome123", "firefox120", "safari17.5"],
    minify: true,
    metafile: true,
    loader: { ".woff2": "file", ".svg": "copy" },
    // Its browser build decodes entities through innerHTML. This one has a table.
    alias: { "decode-named-character-reference": "./node_modules/decode-named-character-reference/index.js" },
    logLevel: "warning",
  });
  const urlOf = (name) => {
    const files = Object.keys(metafile.outputs).map((file) => basename(file));
    return `/assets/${files.find((file) => new RegExp(`^${name}-\\w{8}\\.`).test(file))}`;
  };
  const script = (name) => `<script type="module" src="${urlOf(name)}"></script>`;
  const head = [
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    '<meta name="referrer" content="no-referrer">',
    `<link rel="icon" href="${urlOf("icon")}">`,
    `<link rel="stylesheet" href="${urlOf("style")}">`,
    script("app"),
  ];
  writeFileSync(
    join(folder, "index.html"),
    page(head, '<div id="root"></div><noscript>This page needs JavaScript.</noscript>'),
  );
  writeFileSync(join(folder, "frame.html"), page([script("frame")], ""));
}

function page(head, body) {
  const lines = ['<meta charset="utf-8">', "<title>plan-auditor</title>", ...head];
  return `<!doctype html>\n<html lang="en">\n<head>\n${lines.join("\n")}\n</head>\n<body>${body}</body>\n</html>\n`;
}
