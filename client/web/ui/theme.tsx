import { type ReactNode, useLayoutEffect, useSyncExternalStore } from "react";
import { useStored } from "../api/stored";
import { Icon } from "./icon";

export type Theme = "light" | "dark";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

export function useTheme(): Theme {
  const system = useSystemTheme();
  return useStored<Theme>("theme")[0] ?? system;
}

/** Going back to the system's theme forgets the choice, so that the page follows the system again. */
export function ThemeToggle(): ReactNode {
  const [theme, system] = [useTheme(), useSystemTheme()];
  const [, choose] = useStored<Theme>("theme");
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  const other = theme === "dark" ? "light" : "dark";
  const label = `Switch to the ${other} theme`;
  return (
    <button
      type="button"
      className="quiet square"
      aria-label={label}
      title={label}
      onClick={() => choose(other === system ? null : other)}
    >
      <Icon name={theme === "dark" ? "sun" : "moon"} />
    </button>
  );
}

function useSystemTheme(): Theme {
  return useSyncExternalStore(subscribe, () => (prefersDark.matches ? "dark" : "light"));
}

function subscribe(listener: () => void): () => void {
  prefersDark.addEventListener("change", listener);
  return () => prefersDark.removeEventListener("change", listener);
}
