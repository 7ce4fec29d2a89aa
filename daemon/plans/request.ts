import { resolve } from "node:path";
import { UserError } from "../../shared/errors";
import { LIMITS } from "../../shared/limits";
import type { ParsedParams, Result } from "../../shared/protocol/methods";
import type { RequestState } from "../../shared/protocol/results";
import { actorOf, type Call, folderOf } from "../call";
import { parseRequest } from "../contract/request";
import { InvalidDocument, refusingInvalid } from "../documents/invalid";
import { readText } from "../documents/read";
import type { Services } from "../services";
import { activeRequest, alignWithRequest } from "./active-request";
import { readCatalogue } from "./catalogue";
import { REQUEST_FACT, SETTLED_FACT } from "./facts";

/** Fixes what the operator asks for. From then on, no plan is sealed or proven unless the plans carry it. */
export async function initRequest(
  call: Call,
  { file, replace }: ParsedParams<"request.init">,
): Promise<Result<"request.init">> {
  const { ledger } = call.services;
  const request = refusingInvalid("invalid_request", file, () => {
    const path = resolve(folderOf(call), file);
    const source = readText(path, file, LIMITS.requestBytes);
    if (source === undefined)
      throw new InvalidDocument([`${path}: does not exist; --file starts from the current folder`]);
    return parseRequest(source, file);
  });
  await ledger.write(({ state, append }) => {
    const active = activeRequest(ledger, state);
    if (active?.hash === request.hash) return;
    if (active && !replace) {
      throw new UserError(
        "request_active",
        "another request is active",
        "To put this one in its place, add --replace.",
      );
    }
    const type = active ? "request.replaced" : "request.activated";
    const data = { request_sha256: request.hash };
    append({
      type,
      actor: actorOf(call.caller),
      data,
      sets: REQUEST_FACT,
      clears: [SETTLED_FACT],
      attachment: request.source,
    });
  });
  return { ...requestState(request.hash), warnings: request.warnings };
}

export async function requestStatus(services: Services): Promise<Result<"request.status">> {
  const catalogue = await readCatalogue(services);
  const hash = catalogue.state.get(REQUEST_FACT)?.data.request_sha256 ?? null;
  const state = requestState(hash);
  if (hash === null) return { ...state, alignment: null, errors: [state.reason] };
  const alignment = alignWithRequest(services.ledger, catalogue) ?? { valid: true, errors: [], mapping: {} };
  return { ...state, alignment, errors: alignment.errors };
}

function requestState(hash: string | null): RequestState {
  const activated = hash !== null;
  const reason = activated ? "request contract is active" : "request contract is not activated";
  return { activated, valid: activated, authenticated: activated, reason, request_sha256: hash };
}
