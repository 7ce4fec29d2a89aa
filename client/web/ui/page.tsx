import { createContext, type ReactNode, use, useEffect } from "react";

/** How many things need the person, which every tab's title shows. */
export const NeedsCount = createContext(0);

export function Page({ title, children }: { title: string; children: ReactNode }): ReactNode {
  const count = use(NeedsCount);
  useEffect(() => {
    document.title = `${count > 0 ? `(${count}) ` : ""}${title} · plan-auditor`;
  }, [count, title]);
  useEffect(() => {
    scrollTo(0, 0);
  }, []);
  return (
    <main id="main" className="page">
      {children}
    </main>
  );
}
