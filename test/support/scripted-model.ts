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

/** A function is called when its move is due, with what the model has just heard. If it throws, the API fails. */
export type Script = (Move | ((heard: string) => Move | Promise<Move>))[];

/** Each subagent's script, by a marker that its prompt holds, such as "HELPER-1". */
export type SubagentScripts = Record<string, Script>;

export interface ScriptedModel {
  url: string;
  /** For each request, what it said that no earlier one had. So `heard[n]` is the outcome of move `n - 1`. */
  heard: string[];
  /** The same for each subagent, by its marker. */
  heardBy: Record<string, string[]>;
}

const APIS: [path: RegExp, events: (move: Move, id: string) => unknown[]][] = [
  [/\/responses$/, responsesEvents],
  [/\/chat\/completions$/, chatEvents],
  [/:streamGenerateContent/, geminiEvents],
  [/\/messages(\?|$)/, messagesEvents],
];

/** Once a script has run out, the model only says that it has finished. It stops when the test ends. */
export async function startModel(script: Script, subagents: SubagentScripts = {}): Promise<ScriptedModel> {
  const main = playScript(script);
  const others = Object.entries(subagents).map(([marker, moves]) => ({ marker, ...playScript(moves) }));
  let replies = 0;
  const server = createServer(async (request, response) => {
    const eventsOf = APIS.find(([path]) => path.test(request.url ?? ""))?.[1];
    if (!eventsOf) return void response.writeHead(404).end("{}");
    const body = await json(request);
    const opening = openingOf(body);
    const { answer } = others.find(({ marker }) => opening.includes(marker)) ?? main;
    const move = await answer(body).catch((error: Error) => error);
    if (move instanceof Error) {
      const error = { type: "invalid_request_error", message: move.message };
      return void response.writeHead(400).end(JSON.stringify({ type: "error", error }));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of eventsOf(move, `move${++replies}`)) {
      if (event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    heard: main.heard,
    heardBy: Object.fromEntries(others.map(({ marker, heard }) => [marker, heard])),
  };
}

function playScript(script: Script) {
  const heard: string[] = [];
  let earlier: string[] = [];
  const answer = async (body: unknown): Promise<Move> => {
    const texts = textsIn(body);
    const news = without(texts, earlier).join("\n");
    const move = script[heard.length] ?? "Finished.";
    heard.push(news);
    earlier = texts;
    return typeof move === "function" ? move(news) : move;
  };
  return { heard, answer };
}

/** What was said before the model first spoke. A parent's later messages may quote its subagent's prompt. */
function openingOf(body): string {
  const messages = [body.messages ?? body.input ?? body.contents ?? []].flat();
  const spoke = messages.findIndex(({ role, type }) => ["assistant", "model"].includes(role) || /_call$/.test(type));
  return textsIn(spoke === -1 ? messages : messages.slice(0, spoke)).join("\n");
}

function messagesEvents(move: Move, id: string): unknown[] {
  const usage = { input_tokens: 100, output_tokens: 10 };
  const [content_block, delta, stop_reason] =
    typeof move === "string"
      ? [{ type: "text", text: "" }, { type: "text_delta", text: move }, "end_turn"]
      : [
          { type: "tool_use", id: `toolu_${id}`, name: move.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(move.input) },
          "tool_use",
        ];
  return [
    { type: "message_start", message: { id, role: "assistant", model: "m", content: [], usage } },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ];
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
