import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef } from "react";
import { createPortal } from "react-dom";

interface Props {
  label: string;
  className?: string;
  onClose(): void;
  onKeyDown?(event: KeyboardEvent): void;
  children: ReactNode;
}

/** Open for as long as it is rendered. The browser holds the focus inside it, and gives it back afterwards. */
export function Dialog({ label, className = "sheet", onClose, onKeyDown, children }: Props): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("[data-autofocus]")?.focus({ preventScroll: true });
    return () => dialog?.close();
  }, []);
  return createPortal(
    <dialog ref={ref} className={className} aria-label={label} onClose={onClose} onKeyDown={onKeyDown}>
      {children}
    </dialog>,
    document.body,
  );
}
