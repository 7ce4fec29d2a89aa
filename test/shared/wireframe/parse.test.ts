import { describe, expect, it } from "vitest";
import { parseWireframe } from "../../../shared/wireframe/parse";

const problemsOf = (source) =>
  parseWireframe(source).problems.map(({ line, column, message }) => `${line}:${column} ${message}`);
const framed = (line) => `Wireframe #home\n  ${line}`;

const EXAMPLE = `Wireframe #queue landscape
  Stack column gap=2
    Typography h5 "Plans waiting"
    List
      ListItem "Rotate the signing key" to=#review

Wireframe #review landscape
  Stack row gap=2
    Box * *                      // the document
      Typography ~4
    Stack column gap=1 320px *   // the side panel
      Control checkbox checked
      TextField "Comment" multiline
      Button "Approve" contained to=#queue
`;

describe("a valid wireframe", () => {
  it("nests by indentation, with a BOM and CRLF too", () => {
    const { frames, problems } = parseWireframe(EXAMPLE);
    expect(problems).toEqual([]);
    expect(frames.map(({ id }) => id)).toEqual(["queue", "review"]);
    const panel = frames[1].children[0].children[1];
    expect(panel.sizes).toEqual([
      { unit: "px", amount: 320 },
      { unit: "weight", amount: 1 },
    ]);
    expect(panel.children[2].props).toEqual({ label: "Approve", variant: "contained", to: "queue" });
    expect(parseWireframe(`\uFEFF${EXAMPLE.replaceAll("\n", "\r\n")}`)).toEqual({ frames, problems });
  });

  it.each([
    ['Link "a // b \\"c\\"" to=https://example.com/x // note', { label: 'a // b "c"' }],
    ["Stack col spacing=2 divider=false href=#home", { direction: "col", gap: 2, divider: false, to: "home" }],
    ['CardHeader title="A\tB"', { label: "A\tB" }],
    ["Fab large NoSuchIcon", { size: "large", icon: "NoSuchIcon" }],
    ['Icon "lucide:feather"', { name: "lucide:feather" }],
    ["Img ratio=2:1", { ratio: 2 }],
    ["Slider 2.5 max=1e99", { value: 2.5, max: 100_000 }],
  ])("reads %s", (line, props) => {
    const { frames, problems } = parseWireframe(framed(line));
    expect(problems).toEqual([]);
    expect(frames[0].children[0].props).toEqual(props);
  });

  it("takes the top-level directives, and drops the children of a leaf", () => {
    const { frames, problems } = parseWireframe(
      `Font "Brand" width=0.9\nIcons\n  logo src=./a.svg\n${framed("Button\n    Chip")}\nFlow LR`,
    );
    expect(problems).toEqual([]);
    expect(frames[0]).toMatchObject({ props: { direction: "LR" }, children: [{ name: "Button", children: [] }] });
  });
});

describe("an error names its place and its fix", () => {
  it.each([
    ["a tab", "Wireframe\n\tBox", /^2:1 a tab .*use spaces/],
    ["unquoted text", framed("Typography Up this week"), /^2:14 .*write "Up this week"/],
    ["unquoted keyed text", framed("TextField label=Email"), /^2:13 .*write label="Email"/],
    ["an open quote", framed('Button "Save'), /^2:10 .*no closing quote/],
    ["a quoted enum", framed('Button variant="outlined"'), /^2:10 .*write variant=outlined/],
    ["a quoted bare enum", framed('Stack "row"'), /^2:9 .*write row without/],
    ["a quoted number", framed('Stack gap="2"'), /^2:9 .*write gap=2/],
    ["a string alone", framed('"Hello"'), /^2:3 .*write Typography "Hello"/],
    ["an unknown component", framed("Buton"), /^2:3 .*did you mean Button\?/],
    ["another library's component", framed("Checkbox"), /^2:3 .*did you mean Control checkbox\?/],
    ["an inherited name", framed("Box constructor=1"), /^2:7 Box has no property "constructor"/],
    ["an unknown property", framed("Grid colls=2"), /^2:8 .*did you mean cols\?/],
    ["an unknown enum value", framed("Button variant=outline"), /^2:10 .*did you mean outlined\?/],
    ["an unknown bare value", framed('Typography "Hi" body'), /^2:19 .*did you mean body1\?/],
    ["a property set twice", framed("Stack gap=1 spacing=2"), /^2:15 .*gap set twice/],
    ["a third size", framed("Box 1 2 3"), /^2:11 .*width then height/],
    ["a dead link", framed("Button to=#hom"), /^2:10 .*names no frame.*did you mean #home\?/],
    ["a repeated frame id", "Wireframe #a\nWireframe #a", /^2:11 .*line 1 is already #a/],
    ["a missing background", "Wireframe background=#shell", /^1:11 .*add a frame "Wireframe #shell"/],
    ["a background loop", "Wireframe #a background=#a", /^1:14 .*its own background/],
    ["a missing anchor", "Wireframe #a\nWireframe background=#a at=#main", /^2:25 .*add "Anchor #main"/],
    ["an anchor without a background", "Wireframe anchor=#main", /^1:11 .*needs a background/],
    ["a component outside a frame", "Stack\n  Button", /^1:1 .*indent it under/],
    ["a nested frame", framed("Wireframe"), /^2:3 .*remove its indentation/],
    ["an empty block", "// nothing", /^1:1 there is no frame/],
    [
      "deep nesting",
      `Wireframe${Array.from({ length: 99 }, (_, i) => `\n ${" ".repeat(i)}Box`).join("")}`,
      /^41:1 nested/,
    ],
    ["too many components", `Wireframe${"\n Box".repeat(4000)}`, /^3001:1 more than 3000 components/],
    ["too many frames", "Wireframe\n".repeat(60), /^51:1 more than 50 frames/],
  ])("%s", (_name, source, expected) => {
    expect(problemsOf(source)).toEqual([expect.stringMatching(expected)]);
  });

  it("lists every error in order, also under a line that is wrong", () => {
    const places = problemsOf("Wireframe\n  Stak\n    Button Save outlind to=#x\n  Grid cols=many").map(
      (text) => text.split(" ")[0],
    );
    expect(places).toEqual(["2:3", "3:12", "3:17", "3:25", "4:8"]);
  });
});
