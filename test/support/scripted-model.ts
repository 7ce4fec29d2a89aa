// A model on loopback that makes the moves it is given, in the streaming format of whichever API is called.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** `input` is an object for a function, and a text for a free-form tool. */
export interface ToolCall {
  name: string;
  input: object | string;
  namespace?: string;
}

/** A tool call, or the text with which the model says that it has finished. */
export type Move = ToolCall | string;

export interface ScriptedModel {
  url: string;
  /** For each request, what it said that no earlier one had. So `heard[n]` is the outcome of move `n - 1`. */
  heard: string[];
}

const APIS: [path: RegExp, events: (move: Move, id: string) => unknown[]][] = [
  [/\/responses$/, responsesEvents],
  [/\/chat\/completions$/, chatEvents],
  [/:streamGenerateContent/, geminiEvents],
];

/** Once the script has run out, the model only says that it has finished. It stops when the test ends. */
export async function startModel(script: Move[]): Promise<ScriptedModel> {
  const heard: string[] = [];
  let earlier: string[] = [];
  const server = createServer(async (request, response) => {
    const eventsOf = APIS.find(([path]) => path.test(request.url ?? ""))?.[1];
    if (!eventsOf) return void response.writeHead(404).end("{}");
    const texts = textsIn(await json(request));
    const move = script[heard.length] ?? "Finished.";
    heard.push(without(texts, earlier).join("\n"));
    earlier = texts;
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of eventsOf(move, `move${heard.length}`)) {
      response.write(`data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, heard };
}

function responsesEvents(move: Move, id: string): unknown[] {
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item: responsesItem(move, id) },
    {
      type: "response.completed",
      response: { id, usage: { input_tokens: 100, output_tokens: 10, total_tokens: 110 } },
    },
  ];
}

function responsesItem(move: Move, id: string): object {
  if (typeof move === "string") {
    return { type: "message", id, role: "assistant", content: [{ type: "output_text", text: move }] };
  }
  const { input, ...names } = move;
  if (typeof input === "string") return { type: "custom_tool_call", call_id: id, ...names, input };
  return { type: "function_call", call_id: id, ...names, arguments: JSON.stringify(input) };
}

function chatEvents(move: Move, id: string): unknown[] {
  const usage = { prompt_tokens: 100, completion_tokens: 10 };
  const chunk = (choice: object): object => ({ id, choices: [{ index: 0, ...choice }], usage });
  if (typeof move === "string") return [chunk({ delta: { content: move }, finish_reason: "stop" }), "[DONE]"];
  const call = { index: 0, id, type: "function", function: { name: move.name, arguments: JSON.stringify(move.input) } };
  return [chunk({ delta: { tool_calls: [call] }, finish_reason: "tool_calls" }), "[DONE]"];
}

function geminiEvents(move: Move): unknown[] {
  const part = typeof move === "string" ? { text: move } : { functionCall: { name: move.name, args: move.input } };
  const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: 10 };
  return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }], usageMetadata }];
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** A text that is said once more than before is new. */
function without(texts: string[], earlier: string[]): string[] {
  const left = [...earlier];
  return texts.filter((text) => !left.includes(text) || !left.splice(left.indexOf(text), 1));
}
