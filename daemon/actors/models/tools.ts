import { lstatSync, rmdirSync, unlinkSync } from "node:fs";
import { type ToolSet, tool } from "ai";
import * as z from "zod";
import { listFolder, readPage, searchFiles } from "./browse";
import { confine, confineEntry } from "./confine";
import { readTextFile, replaceFile } from "./text-file";

const path = z.string().describe("Relative to your folder.");

/** All that a model can do. The SDK hands a tool's error back to it as text. */
export function fileTools(folder: string, mayWrite: boolean, signal: AbortSignal): ToolSet {
  const reading: ToolSet = {
    list: tool({
      description: "Lists a folder. The names of folders end in a slash.",
      inputSchema: z.object({ path: path.default(".") }),
      execute: (input) => listFolder(folder, input.path),
    }),
    read: tool({
      description: "Reads a text file. A long one comes in parts.",
      inputSchema: z.object({ path, from_line: z.int().min(1).default(1) }),
      execute: (input) => readPage(folder, input.path, input.from_line),
    }),
    search: tool({
      description: "Finds the lines that hold this exact text, which is not a pattern, in files that are not ignored.",
      inputSchema: z.object({ text: z.string().min(1), path: path.default(".") }),
      execute: (input) => searchFiles(folder, input.path, input.text, signal),
    }),
  };
  if (!mayWrite) return reading;
  return {
    ...reading,
    write: tool({
      description: "Creates or replaces a file, and makes the folders that it needs.",
      inputSchema: z.object({ path, content: z.string() }),
      execute(input) {
        replaceFile(confine(folder, input.path), Buffer.from(input.content));
        return `Wrote ${input.path}.`;
      },
    }),
    edit: tool({
      description: "Replaces old_text, which must be in the file exactly once, with new_text.",
      inputSchema: z.object({ path, old_text: z.string().min(1), new_text: z.string() }),
      execute(input) {
        editFile(confine(folder, input.path), input.old_text, input.new_text);
        return `Edited ${input.path}.`;
      },
    }),
    delete: tool({
      description: "Deletes a file, or an empty folder.",
      inputSchema: z.object({ path }),
      execute(input) {
        const entry = confineEntry(folder, input.path);
        (lstatSync(entry).isDirectory() ? rmdirSync : unlinkSync)(entry);
        return `Deleted ${input.path}.`;
      },
    }),
  };
}

function editFile(real: string, oldText: string, newText: string): void {
  const file = readTextFile(real);
  if (!file) throw new Error("that is not a text file");
  // The model reads every line ending as \n, and a file may have both kinds.
  const withEnding = (text: string, ending: string): string => text.replace(/\r?\n/g, ending);
  const ending = file.text.includes("\r\n") && file.text.includes(withEnding(oldText, "\r\n")) ? "\r\n" : "\n";
  const parts = file.text.split(withEnding(oldText, ending));
  if (parts.length === 1) throw new Error("old_text is not in the file; read it again");
  if (parts.length > 2)
    throw new Error(`old_text is in the file ${parts.length - 1} times; give more of its surroundings`);
  replaceFile(real, file.encode(parts.join(withEnding(newText, ending))));
}
