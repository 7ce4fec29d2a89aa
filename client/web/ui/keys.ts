import { type KeyboardEvent as ReactKeyboardEvent, useEffect } from "react";

/** Single keys, which count while the person is neither typing nor in a dialog. */
export function useKeys(handlers: Record<string, () => void>): void {
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      const handler = handlers[event.key];
      if (!handler || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.target instanceof Element && event.target.closest("textarea, [type=search], select, dialog")) return;
      event.preventDefault();
      handler();
    }
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  });
}

/** `j` and `k` move the focus among the elements that match. */
export function useStepKeys(selector: string): void {
  function step(by: number): void {
    const elements = [...document.querySelectorAll<HTMLElement>(selector)];
    const index = elements.indexOf(document.activeElement as HTMLElement);
    const firstInSight = elements.find((element) => element.getBoundingClientRect().top > 0);
    (index < 0 ? firstInSight : elements[index + by])?.focus();
  }
  useKeys({ j: () => step(1), k: () => step(-1) });
}

export function isSendKey({ key, ctrlKey, metaKey }: ReactKeyboardEvent): boolean {
  return key === "Enter" && (ctrlKey || metaKey);
}

export const SEND_KEYS = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘ Enter" : "Ctrl Enter";

export function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
  element?.focus({ preventScroll: true });
}
