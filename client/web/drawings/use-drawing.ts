import { useEffect, useState } from "react";
import { useConnection } from "../api/request";
import { type Theme, useTheme } from "../ui/theme";
import { drawMermaid } from "./mermaid";

export type Drawn = { theme: Theme } & ({ url: string } | { problem: string });

/** A drawing as the address of an SVG image, in which nothing can run or load. Undefined until it is ready. */
export function useDrawing(language: string, source: string): Drawn | undefined {
  const theme = useTheme();
  const isOnline = useConnection() === "online";
  const [drawn, setDrawn] = useState<Drawn>();
  useEffect(() => {
    // The code that draws is fetched when it is first needed.
    if (!isOnline) return undefined;
    let isWanted = true;
    void (language === "mermaid" ? drawMermaid : drawWireframe)(source, theme)
      .then((svg) => ({ url: `data:image/svg+xml,${encodeURIComponent(svg.toWellFormed())}` }))
      .catch((error) => ({ problem: String(error?.message ?? error) }))
      .then((result) => isWanted && setDrawn({ ...result, theme }));
    return () => {
      isWanted = false;
    };
  }, [language, source, theme, isOnline]);
  return drawn;
}

async function drawWireframe(source: string, theme: Theme): Promise<string> {
  const [{ parseWireframe }, { renderWireframe }] = await Promise.all([
    import("../../../shared/wireframe/parse"),
    import("../../../shared/wireframe/render"),
  ]);
  const { frames, problems } = parseWireframe(source);
  if (problems[0]) throw new Error(problems[0].message);
  return renderWireframe(frames, theme).svg;
}
