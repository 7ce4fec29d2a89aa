// The script of frame.html. See mermaid.ts.
import mermaid from "mermaid";
import { LIMITS } from "../../../shared/limits";

/** An image cannot load the page's font. */
const fontFamily = '"Helvetica Neue", Arial, "Liberation Sans", sans-serif';
const PALETTES = {
  light: {
    background: "#ffffff",
    fill: "#f0f1fd",
    border: "#a9aeea",
    text: "#1c1e26",
    line: "#727787",
    plain: "#f6f7f9",
  },
  dark: {
    background: "#17181d",
    fill: "#252845",
    border: "#5a60b5",
    text: "#e6e7ec",
    line: "#9095a5",
    plain: "#1e2026",
  },
};
const SLICES = ["#6b72e0", "#2f9e6b", "#c98a1b", "#d1565f", "#2b96b8", "#a066c9", "#7d8494", "#8a9a2f"];
/** What a diagram's own directives may not change. */
const FIXED = [
  "secure",
  "securityLevel",
  "startOnLoad",
  "maxTextSize",
  "maxEdges",
  "suppressErrorRendering",
  "htmlLabels",
  "themeCSS",
  "fontFamily",
];

let count = 0;

window.drawMermaid = async (source, theme) => {
  const { background, fill, border, text, line, plain } = PALETTES[theme];
  mermaid.initialize({
    startOnLoad: false,
    securityLevel: "strict",
    secure: FIXED,
    suppressErrorRendering: true,
    maxTextSize: LIMITS.drawingCharacters,
    htmlLabels: false,
    themeCSS: ".edgeLabel rect { opacity: 1; } .node rect.basic:not([rx]) { rx: 4px; }",
    fontFamily,
    // The base theme derives too few distinct colours for the charts that need many.
    theme: /^\s*(flowchart|graph|sequenceDiagram|stateDiagram|classDiagram)/m.test(source)
      ? "base"
      : theme === "dark"
        ? "dark"
        : "default",
    themeVariables: {
      darkMode: theme === "dark",
      fontFamily,
      fontSize: "14px",
      background,
      primaryColor: fill,
      primaryBorderColor: border,
      primaryTextColor: text,
      lineColor: line,
      edgeLabelBackground: background,
      clusterBkg: plain,
      clusterBorder: line,
      useGradient: false,
      noteBkgColor: plain,
      noteBorderColor: line,
      noteTextColor: text,
      pieStrokeColor: background,
      pieOuterStrokeColor: background,
      ...Object.fromEntries(SLICES.map((colour, index) => [`pie${index + 1}`, colour])),
    },
  });
  return standAlone((await mermaid.render(`diagram-${++count}`, source)).svg);
};

/** Mermaid writes SVG for a place in an HTML page. An image needs well-formed XML, and a size of its own. */
function standAlone(markup: string): string {
  const svg = new DOMParser().parseFromString(markup, "text/html").querySelector("svg");
  if (!svg) throw new Error("Mermaid drew nothing");
  const { width, height } = svg.viewBox.baseVal;
  if (width > 0) {
    svg.setAttribute("width", String(Math.ceil(width)));
    svg.setAttribute("height", String(Math.ceil(height)));
  }
  svg.removeAttribute("style");
  return new XMLSerializer().serializeToString(svg);
}
