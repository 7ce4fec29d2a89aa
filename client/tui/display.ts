const ENTER = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h";
const LEAVE = "\x1b[0m\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l";

export interface Size {
  width: number;
  height: number;
}

/**
 * The alternate screen, with no cursor, no wrapping, and pastes marked.
 * Ink's own writer is not used: at full height it erases the scrollback, and where CI is set it draws nothing.
 */
export class Display {
  private shown: string[] = [];
  private pending: NodeJS.Immediate | undefined;
  private isClosed = false;

  constructor(
    private readonly draw: (size: Size) => string[],
    private readonly onError: (error: unknown) => void,
  ) {
    process.stdout.write(ENTER);
    process.stdout.on("resize", this.repaint);
    process.on("exit", this.close);
  }

  redraw(): void {
    if (!this.isClosed) this.pending ??= setImmediate(() => this.paint());
  }

  readonly close = (): void => {
    this.isClosed = true;
    clearImmediate(this.pending);
    process.stdout.off("resize", this.repaint);
    process.off("exit", this.close);
    process.stdout.write(LEAVE);
  };

  private readonly repaint = (): void => {
    this.shown = [];
    this.redraw();
  };

  private paint(): void {
    this.pending = undefined;
    try {
      const rows = this.draw({ width: process.stdout.columns || 80, height: process.stdout.rows || 24 });
      const changes = rows.map((row, index) => (row === this.shown[index] ? "" : `\x1b[${index + 1}H\x1b[2K${row}`));
      process.stdout.write(changes.join(""));
      this.shown = rows;
    } catch (error) {
      this.onError(error);
    }
  }
}
