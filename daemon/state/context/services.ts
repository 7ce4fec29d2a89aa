import type { Mode } from "../../../shared/choices";
import { ignoring } from "../../../shared/errors";
import type { Key } from "../../../shared/key";
import type { Workspace } from "../../../shared/location/workspace";
import type { WebAddress } from "../../../shared/protocol/operator";
import type { Overrides } from "../../../shared/protocol/results";
import type { WatcherStatus } from "../../../shared/schemas/doctor";
import type { Settings } from "../../../shared/schemas/settings";
import { Workers } from "../../base/workers/workers";
import { DEFAULT_SETTINGS, readSettings } from "../../rules/contract/settings";
import { Ledger, type LedgerAccess, type LedgerOptions } from "../../storage/ledger/ledger";
import { BlobReader } from "../../storage/workspace/blob-reader";
import type { Fingerprint, ScanPlace, Scope } from "../../storage/workspace/fingerprint";
import { findParentWorkspace } from "../../storage/workspace/parent";
import { Clock } from "./clock";
import { Events } from "./events";
import { postNews } from "./post-news";
import { recordWorktree } from "./repository-workspaces";

export type Log = Record<"info" | "warn" | "error", (fields: object, message: string) => void>;

/** Byte strings. Some may be ignored, unchanged or no file. */
export interface Touched {
  paths: string[];
  /** Whatever was in these may have gone with them. */
  removedFolders: string[];
}

/** What the watcher can vouch for. Each answer is undefined if it cannot. */
export interface Touches {
  /** Returns all that was touched between the last call and this one. So it can have only one caller, the journal. */
  take(): Promise<Touched | undefined>;
  /** Returns those of these files that a scan would list. */
  dropIgnored(files: string[]): Promise<string[] | undefined>;
}

/** What handlers may ask of the daemon that they run in. */
export interface Supervision {
  startedAt: string;
  watcher(): WatcherStatus;
  touches: Touches;
  web: {
    open(port: number | undefined, env: Record<string, string>): Promise<WebAddress>;
    close(): Promise<void>;
  };
  /** Has this process serve another of the repository's checkouts too. */
  serve(root: string): Promise<void>;
  /** Lists the workspaces that this process would go on serving without this one. */
  listOthers(): string[];
  /** Returns whether the daemon now stops serving this workspace. */
  requestStop(onlyIfIdle: boolean): boolean;
}

/** What is sealed and audited. `controlRoot` holds the plans and the settings, in place of the workspace. */
export type AuditTarget =
  | { kind: "workspace" }
  /** The working files, held to the plans and tests of a commit: `audit --base`. */
  | { kind: "base_commit"; controlRoot: string; commit: string }
  /** A run's copy of the project at `origin`. */
  | { kind: "sandbox"; controlRoot: string; origin: string };

export interface ServicesOptions {
  log?: Log;
  overrides?: Overrides;
  target?: AuditTarget;
  /** Stands in for the workspace's ledger. Whoever gives it closes it. */
  ledger?: LedgerAccess;
  /** How long to wait for the ledger's write lock, if not the usual time. */
  lockWaitMs?: number;
  /** Another workspace's threads, for one that is never scanned. Whoever gives them closes them. */
  workers?: Workers;
}

const NO_LOG: Log = { info() {}, warn() {}, error() {} };

/** Everything that handlers share for one workspace. The daemon has one, and so has a client that finds no daemon. */
export class Services {
  readonly events = new Events();
  readonly workers: Workers;
  readonly clock = new Clock();
  readonly committedBlobs: BlobReader;
  readonly log: Log;
  readonly target: AuditTarget;
  readonly ledger: LedgerAccess;
  /** The mode and the profile that the operator has put in place of the settings'. */
  overrides: Overrides;
  daemon: Supervision | undefined;
  private readonly ownsWorkers: boolean;
  private readonly ownLedger: Ledger | undefined;
  private parentLedger: Ledger | null | undefined;
  private settingsOfThisTurn: Settings | undefined;

  constructor(
    readonly workspace: Workspace,
    readonly externalKey: Key | undefined,
    { log = NO_LOG, overrides = {}, target = { kind: "workspace" }, ledger, lockWaitMs, workers }: ServicesOptions = {},
  ) {
    this.committedBlobs = new BlobReader(workspace.root);
    this.workers = workers ?? new Workers();
    this.ownsWorkers = !workers;
    this.log = log;
    this.overrides = overrides;
    this.target = target;
    const onOpen = target.kind === "workspace" ? () => recordWorktree(workspace) : undefined;
    const options = { lockWaitMs, onOpen, ...this.listenTo(workspace) };
    if (ledger) this.ledger = ledger;
    else this.ledger = this.ownLedger = new Ledger(workspace, externalKey, options);
  }

  /** Where the plans and the settings are read from. */
  get controlRoot(): string {
    return this.target.kind === "workspace" ? this.workspace.root : this.target.controlRoot;
  }

  /** The ledger that holds what belongs to the whole repository. In a linked worktree that is the main checkout's. */
  get repository(): LedgerAccess {
    if (this.parentLedger === undefined) {
      const parent = this.target.kind === "workspace" ? findParentWorkspace(this.workspace) : undefined;
      this.parentLedger = parent ? new Ledger(parent, this.externalKey, this.listenTo(parent)) : null;
    }
    return this.parentLedger ?? this.ledger;
  }

  /** Returns the ledger itself, for its upkeep. Throws in a sandbox or a dry run, which only have a view of one. */
  requireOwnLedger(): Ledger {
    if (!this.ownLedger) throw new Error(`the services of ${this.workspace.root} have no ledger of their own`);
    return this.ownLedger;
  }

  /** Runs work that reads the ledger's state many times over, and spares it most authentications. */
  reuseStateDuring<T>(work: () => Promise<T>): Promise<T> {
    return this.ownLedger?.reuseStateDuring(work) ?? work();
  }

  /** Returns the settings, read once for all the requests that arrive together. */
  readSettings(): Settings {
    if (!this.settingsOfThisTurn) {
      this.settingsOfThisTurn = readSettings(this.controlRoot).values;
      setImmediate(() => {
        this.settingsOfThisTurn = undefined;
      });
    }
    return this.settingsOfThisTurn;
  }

  readMode(): Mode {
    return this.overrides.mode ?? this.readSettings().mode;
  }

  /**
   * Returns the settings, or the defaults if they are broken. Broken settings fail the verdict, but must not switch off
   * the claims.
   */
  readSettingsOrDefaults(): Settings {
    return ignoring(["invalid_settings"], () => this.readSettings()) ?? DEFAULT_SETTINGS;
  }

  readModeOrDefault(): Mode {
    return this.overrides.mode ?? this.readSettingsOrDefaults().mode;
  }

  async takeFingerprint(scope: Scope): Promise<Fingerprint> {
    return (await this.takeFingerprints([scope]))[0] as Fingerprint;
  }

  async takeFingerprints(scopes: Scope[]): Promise<Fingerprint[]> {
    return scopes.length === 0 ? [] : this.workers.run("takeFingerprints", { ...this.toScanPlace(), scopes });
  }

  /** Returns what a scan of `root` needs. A scratch copy gets no key, which keeps it out of the workspace's index. */
  toScanPlace(root: string = this.workspace.root): ScanPlace {
    return { root, files: this.ledger.files, key: root === this.workspace.root ? this.ledger.key()?.bytes : undefined };
  }

  async close(): Promise<void> {
    this.committedBlobs.close();
    if (this.ownsWorkers) await this.workers.close();
    this.ownLedger?.close();
    this.parentLedger?.close();
  }

  /** Returns what follows from each record in the ledger of `home`: news for the person, and an event. */
  private listenTo(home: Workspace): LedgerOptions {
    return {
      onAppend: (record, writer) => {
        if (this.target.kind !== "workspace" || !this.ownLedger) return;
        try {
          postNews(this, home, writer, record);
        } catch (error) {
          // The record matters more than the news of it.
          this.log.warn({ err: error }, "cannot notify");
        }
      },
      onCommit: (record) => this.events.publishRecord(record),
    };
  }
}
