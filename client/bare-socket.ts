// Loading node:net and its streams would take half of the time that a hook or a command may add to Node's start.
// This speaks to the pipe handle that a net.Socket wraps.
import { EventEmitter } from "node:events";
import { type Dial, dialWithNet, type Wire } from "../shared/protocol/socket";

/** The handle is not a public API, so it is used only on the releases of Node that it was tested with. */
const LAST_TESTED_NODE = 24;

interface Request {
  oncomplete(status: number): void;
}

interface Pipe {
  onread(bytes: ArrayBuffer | undefined): void;
  connect(request: Request, path: string): number;
  readStart(): number;
  writeUtf8String(request: Request, text: string): number;
  ref(): void;
  unref(): void;
  close(): void;
}

interface Bindings {
  binding(name: "pipe_wrap"): { Pipe: new (kind: 0) => Pipe; PipeConnectWrap: new () => Request };
  binding(name: "stream_wrap"): { WriteWrap: new () => Request };
}

const node = process as unknown as Bindings;

export const dialQuickly: Dial = (path) => {
  if (Number.parseInt(process.versions.node, 10) > LAST_TESTED_NODE) return dialWithNet(path);
  const { Pipe, PipeConnectWrap } = node.binding("pipe_wrap");
  const pipe = new Pipe(0);
  return new Promise((resolve, reject) => {
    const oncomplete = (status: number): void => {
      if (status !== 0) {
        pipe.close();
        const code = process.getBuiltinModule("node:util").getSystemErrorName(status);
        reject(Object.assign(new Error(`connect ${code} ${path}`), { code }));
      } else resolve(new BareSocket(pipe));
    };
    const status = pipe.connect(Object.assign(new PipeConnectWrap(), { oncomplete }), path);
    if (status !== 0) oncomplete(status);
  });
};

class BareSocket extends EventEmitter implements Wire {
  private isClosed = false;

  constructor(private readonly pipe: Pipe) {
    super();
    pipe.onread = (bytes) => (bytes ? this.emit("data", Buffer.from(bytes)) : this.destroy());
    pipe.readStart();
  }

  write(text: string): void {
    const oncomplete = (status: number): void => {
      if (status !== 0) this.destroy();
    };
    const request = Object.assign(new (node.binding("stream_wrap").WriteWrap)(), { oncomplete });
    if (!this.isClosed) oncomplete(this.pipe.writeUtf8String(request, text));
  }

  ref(): void {
    this.pipe.ref();
  }

  unref(): void {
    this.pipe.unref();
  }

  destroy(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.pipe.close();
    this.emit("close");
  }
}
