// What an agent submits for review.
import { expect } from "vitest";
import { LIMITS } from "../../../shared/limits";
import { WIREFRAME_LIMITS } from "../../../shared/wireframe/model";
import { parseWireframe } from "../../../shared/wireframe/parse";
import { renderWireframe } from "../../../shared/wireframe/render";
import { textsOf } from "../../shared/wireframe/support";
import { BUNDLE, bundle, PNG, SCOPE } from "../../support/reviewing";
import { MEMORY_CAP_BYTES } from "./capped";
import { type Cases, costly, itemsIn, naming, refusedPast, times } from "./cases";

const fence = (language, source) => `\`\`\`${language}\n${source}\n\`\`\`\n`;

function validating(project, { markdown = "# Plan\n", manifest = {}, prepare = () => {} }) {
  project.write(bundle({ markdown }));
  project.write({ [`${BUNDLE}/plan.json`]: JSON.stringify({ schema_version: 1, title: "Search", ...manifest }) });
  prepare();
  return project.ask("plan.validate", { path: BUNDLE });
}

const inManifest = (limit, fieldsOf, far?) =>
  refusedPast(limit, (project, size) => validating(project, { manifest: fieldsOf(size) }), far);
const inMarkdown = (limit, markdownOf, far?) =>
  refusedPast(limit, (project, size) => validating(project, { markdown: markdownOf(size) }), far);
const inWireframe = (limit, sourceOf, far) => inMarkdown(limit, (size) => fence("wireframe", sourceOf(size)), far);
const ofFile = (limit, name, start) =>
  refusedPast(
    limit,
    (project, bytes) =>
      validating(project, {
        markdown: "![a picture](a.png)",
        prepare: () => project.writeSparse(`${BUNDLE}/${name}`, bytes, start),
      }),
    2 * MEMORY_CAP_BYTES,
  );

const draw = (source) => renderWireframe(parseWireframe(source).frames, "light").svg;

export const BUNDLE_CASES: Cases = {
  documentBytes: ofFile(LIMITS.documentBytes, "plan.md", ""),
  titleCharacters: inManifest(LIMITS.titleCharacters, (length) => ({ title: "x".repeat(length) }), 900_000),
  summaryCharacters: inManifest(LIMITS.summaryCharacters, (length) => ({ summary: "x".repeat(length) }), 900_000),
  questions: inManifest(LIMITS.questions, (count) => ({
    questions: times(count, (index) => ({ ...SCOPE, id: `q${index}` })),
  })),
  questionOptions: inManifest(LIMITS.questionOptions, (count) => ({
    questions: [{ ...SCOPE, options: times(count, (index) => ({ id: `o${index}`, label: "x" })) }],
  })),
  "a manifest that is full of faults": costly(async (project) => {
    const questions = times(itemsIn(LIMITS.documentBytes), () => ({}));
    expect(await validating(project, { manifest: { questions } })).toMatch(naming(LIMITS.questions));
  }),
  imageBytes: ofFile(LIMITS.imageBytes, "a.png", PNG),
  images: refusedPast(LIMITS.images, (project, count) => {
    project.write(Object.fromEntries(times(count, (index) => [`${BUNDLE}/${index}.png`, PNG])));
    return validating(project, { markdown: times(count, (index) => `![a picture](${index}.png)\n`).join("\n") });
  }),
  drawings: inMarkdown(LIMITS.drawings, (count) => fence("wireframe", "Wireframe").repeat(count), 1000),
  drawingCharacters: inMarkdown(LIMITS.drawingCharacters, (length) => fence("mermaid", "x".repeat(length)), 900_000),
  "nesting in Markdown": inMarkdown(100, (depth) => `${">".repeat(depth)} deep`, 1000),
  "Markdown that takes too long": costly(async (project) => {
    const markdown = "*a ".repeat(150_000) + "a_ ".repeat(150_000);
    expect(await validating(project, { markdown })).toContain("within 30 s");
  }),
  "a diagram that takes too much memory": costly(async (project) => {
    const markdown = fence("mermaid", "block-beta\na space:999999999");
    expect(await validating(project, { markdown })).toMatch(/within (768 MiB of memory|30 s)/);
  }),

  "wireframe.depth": inWireframe(
    WIREFRAME_LIMITS.depth,
    (depth) => times(depth, (level) => (level === 0 ? "Wireframe" : `${" ".repeat(level)}Box`)).join("\n"),
    300,
  ),
  "wireframe.elements": inWireframe(
    WIREFRAME_LIMITS.elements,
    (count) => `Wireframe${"\n Box".repeat(count - 1)}`,
    9000,
  ),
  "wireframe.frames": inWireframe(WIREFRAME_LIMITS.frames, (count) => "Wireframe\n".repeat(count), 4000),
  // These two are cut to fit, and only the browser draws.
  "wireframe.number"() {
    const [frame] = parseWireframe(`Wireframe w=${"9".repeat(400)}`).frames;
    expect(Object.values(frame.props)).toEqual([WIREFRAME_LIMITS.number]);
  },
  "wireframe.textCharacters"() {
    const { length } = textsOf(draw(`Wireframe w=4000\n Typography "${"word ".repeat(9000)}"`)).join(" ");
    expect(length).toBeGreaterThan(0.9 * WIREFRAME_LIMITS.textCharacters);
    expect(length).toBeLessThanOrEqual(WIREFRAME_LIMITS.textCharacters);
  },
};
