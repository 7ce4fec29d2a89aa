import { describe, expect, it } from "vitest";
import { COMPONENTS } from "../../../shared/wireframe/components";
import { parseWireframe } from "../../../shared/wireframe/parse";
import { renderWireframe } from "../../../shared/wireframe/render";
import { expectPlainSvg, GALLERY, textsOf } from "./support";

function draw(source, theme = "light") {
  const { frames, problems } = parseWireframe(source);
  expect(problems).toEqual([]);
  return renderWireframe(frames, theme);
}

/** Each empty Box, as x, y, width and height. */
function boxesOf(source) {
  const found = draw(source).svg.matchAll(/<rect x="(\S+)" y="(\S+)" width="(\S+)" height="(\S+)" rx="6"/g);
  return [...found].map((match) => match.slice(1).map(Number));
}

describe("layout", () => {
  it("shares a row by pixels, percent and weight, around its gaps", () => {
    const source = "Wireframe w=1048 h=200 pad=0\n Stack row gap=2\n  Box 200px *\n  Box 20% 50%\n  Box 1 *\n  Box 2 *";
    expect(boxesOf(source)).toEqual([
      [0, 0, 200, 200],
      [216, 0, 200, 100],
      [432, 0, 200, 200],
      [648, 0, 400, 200],
    ]);
  });

  it("pushes past a spacer, and wraps a grid", () => {
    const source =
      "Wireframe w=200 h=300 pad=0\n Stack gap=0\n  Spacer\n  Grid cols=2 gap=0\n   Box * 50px\n   Box * 50px\n   Box * 50px";
    expect(boxesOf(source)).toEqual([
      [0, 200, 100, 50],
      [100, 200, 100, 50],
      [0, 250, 100, 50],
    ]);
  });

  it("puts a frame in its background's anchor, and hides the background's own screen", () => {
    const shell = "Wireframe #shell w=400 h=200 pad=0 visible=false\n Stack row gap=0\n  Box 100px *\n  Anchor #main";
    expect(boxesOf(`${shell}\nWireframe background=#shell anchor=#main pad=0\n Box * *`)).toEqual([
      [0, 0, 100, 200],
      [100, 0, 300, 200],
    ]);
  });

  it("stands a drawer beside what follows it", () => {
    expect(boxesOf("Wireframe w=436 h=100 pad=0\n Drawer right\n Box * *")).toEqual([
      [0, 0, 200, 100],
      [216, 0, 220, 100],
    ]);
  });

  it("grows a frame to its content, within a limit", () => {
    expect(draw("Wireframe mobile pad=0\n Box * 2000px").height).toBe(2024);
    expect(draw("Wireframe w=1e9 h=1e9\n Typography ~999999999")).toMatchObject({ width: 4024, height: 8024 });
  });

  it("wraps or cuts text, and gives wide letters more room", () => {
    const linesOf = (line) => textsOf(draw(`Wireframe w=100 pad=0\n ${line}`).svg);
    expect(linesOf('Typography "seven seven seven"')).toEqual(["seven seven", "seven"]);
    expect(linesOf(`Typography "${"語".repeat(8)}"`)).toEqual(["語".repeat(6), "語語"]);
    expect(linesOf(`Typography noWrap "${"👩‍💻".repeat(9)}"`)).toEqual([`${"👩‍💻".repeat(4)}…`]);
  });

  it("sets frames out by direction, with their ids and an arrow for a link", () => {
    const flow = (direction, link) =>
      draw(`Wireframe #a w=300 h=300 direction=${direction}\n Button "Go" ${link}\nWireframe #b w=300 h=300`);
    for (const link of ["to=#b", ""]) {
      expect(flow("LR", link).height).toBeLessThan(600);
      expect(flow("TD", link).width).toBeLessThan(600);
    }
    expect(textsOf(flow("TD", "to=#b").svg)).toEqual(["#a", "Go", "#b", "Go"]);
  });
});

describe("the document", () => {
  it("is plain SVG for every component, in both themes", () => {
    const [light, dark] = [draw(GALLERY).svg, draw(GALLERY, "dark").svg];
    expect(Object.keys(COMPONENTS).filter((name) => !new RegExp(`^ *${name}\\b`, "m").test(GALLERY))).toEqual([]);
    expectPlainSvg(light);
    expectPlainSvg(dark);
    expect(dark).not.toBe(light);
  });

  it("keeps text as text", () => {
    const { svg } = draw('Icons\n a "M0 0\\"/><script>"\nWireframe\n Icon a\n Typography "<script>&\\"\u0000\uD800"');
    expectPlainSvg(svg);
    expect(textsOf(svg)).toEqual(["&lt;script&gt;&amp;&quot;\uFFFD\uFFFD"]);
  });
});
