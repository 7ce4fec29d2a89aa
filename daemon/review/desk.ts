import { type Registry, withRegistry } from "../agents/registry";
import { actorOf, type Call } from "../call";
import { readAttachment } from "../ledger/attachments";
import type { Bundle } from "./bundle/bundle";
import { Notes } from "./notes";
import { isClosed, labelOf, REVIEW_FACTS, type Review, reviewFact } from "./review";

/** Runs `work` on the reviews, under the ledger's write lock. A refusal undoes nothing: decide first, then write. */
export function atDesk<T>(call: Call, work: (desk: Desk) => T): Promise<T> {
  return withRegistry(call.services, (registry) => work(new Desk(call, registry)));
}

/** A handler that is one transaction. */
export function inOneCommit<P, R>(work: (desk: Desk, params: P) => R): (call: Call, params: P) => Promise<R> {
  return (call, params) => atDesk(call, (desk) => work(desk, params));
}

/** The reviews, as one caller reads and changes them in one transaction. */
export class Desk {
  readonly notes: Notes;
  readonly now = new Date().toISOString();

  constructor(
    readonly call: Call,
    readonly registry: Registry,
  ) {
    this.notes = new Notes(registry.transaction.db);
  }

  /** The latest changed first. An open one counts only as a signed fact, so editing the table approves nothing. */
  reviews(): Review[] {
    const { db, state } = this.registry.transaction;
    const rows = db.all<{ review: string }>("SELECT review FROM plans WHERE review IS NOT NULL");
    const closed = rows
      .map(({ review }): Review => JSON.parse(review))
      .filter((review) => isClosed(review) && !state.get(reviewFact(review.plan_id)));
    return [...this.open(), ...closed].sort((a, b) => b.updated_at.localeCompare(a.updated_at));
  }

  open(): Review[] {
    return this.registry.transaction.state.under(REVIEW_FACTS).map(({ data }) => data);
  }

  bundle(document: string): Bundle {
    const { db, state } = this.registry.transaction;
    return JSON.parse(readAttachment(db, document, state.end.count));
  }

  save(event: string, changed: Review, attachment?: string): Review {
    const { db, append } = this.registry.transaction;
    const review = { ...changed, updated_at: this.now };
    const fact = reviewFact(review.plan_id);
    append({
      type: `review.${event}`,
      actor: actorOf(this.call.caller),
      data: { ...review, plan: review.contract ?? labelOf(review) },
      ...(isClosed(review) ? { clears: [fact] } : { sets: fact }),
      attachment,
    });
    db.run(
      "INSERT INTO plans (id, review) VALUES (?, ?) ON CONFLICT DO UPDATE SET review = excluded.review",
      review.plan_id,
      JSON.stringify(review),
    );
    return review;
  }

  /** Records what was said. `content` is attached, so that `evidence log` does not show an agent the drafts. */
  record(event: string, review: Review, data: object, content?: unknown): void {
    this.registry.transaction.append({
      type: `review.${event}`,
      actor: actorOf(this.call.caller),
      data: { plan: review.contract ?? labelOf(review), plan_id: review.plan_id, revision: review.revision, ...data },
      attachment: content === undefined ? undefined : JSON.stringify(content),
    });
  }
}
