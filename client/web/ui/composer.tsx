import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { LIMITS } from "../../../shared/limits";
import { useAction } from "../api/action";
import { useStored } from "../api/stored";
import { isSendKey, SEND_KEYS } from "./keys";
import { Failure } from "./parts";

interface Props {
  /** Where the half-written text is kept. */
  draftKey: string;
  label: string;
  placeholder?: string;
  /** The button's words. */
  verb: string;
  initial?: string;
  maxLength?: number;
  takesFocus?: boolean;
  onSend(text: string): Promise<unknown>;
  /** Called after sending and after cancelling. Without it, there is nothing to cancel. */
  onClose?(): void;
}

/** A box for text that is kept until it is sent or cancelled. */
export function Composer({
  draftKey,
  label,
  placeholder,
  verb,
  initial = "",
  maxLength = LIMITS.remarkCharacters,
  takesFocus,
  onSend,
  onClose,
}: Props): ReactNode {
  const [draft, setDraft] = useStored<string>(draftKey);
  const { run, isBusy, error } = useAction();
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (takesFocus) box.current?.focus();
  }, [takesFocus]);
  const text = draft ?? initial;
  const excess = text.length - maxLength;
  const canSend = text.trim() !== "" && excess <= 0 && !isBusy;

  function close(): void {
    setDraft(null);
    onClose?.();
  }
  function send(): void {
    if (canSend) void run(() => onSend(text).then(close));
  }
  function onKeyDown(event: KeyboardEvent): void {
    if (isSendKey(event)) send();
    // Escape never throws typed text away.
    else if (event.key === "Escape" && text === initial) close();
  }

  return (
    <div className="composer">
      <textarea
        ref={box}
        aria-label={label}
        placeholder={placeholder ?? label}
        rows={2}
        value={text}
        readOnly={isBusy}
        onChange={({ target }) => setDraft(target.value === initial ? null : target.value)}
        onKeyDown={onKeyDown}
      />
      <Failure error={error} />
      {(text !== "" || onClose) && (
        <div className="actions">
          <span className="grow faint">
            {excess > 0 ? `${excess} over the limit of ${maxLength} characters` : <kbd>{SEND_KEYS}</kbd>}
          </span>
          {onClose && (
            <button type="button" className="quiet" onClick={close}>
              Cancel
            </button>
          )}
          <button type="button" className="primary" disabled={!canSend} onClick={send}>
            {verb}
          </button>
        </div>
      )}
    </div>
  );
}
