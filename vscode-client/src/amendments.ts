// Lets the developer edit the proposed text. The drafts live in memory, as a file system.
import * as vscode from "vscode";
import { type Diffs, type FileTarget, rightSide, standIn, tabs } from "./diffs";
import { openDocument } from "./documents";
import * as protocol from "./protocol";
import type { Review } from "./review";

const SCHEME = "redline-amend";

interface Draft {
  target: FileTarget;
  base: string;
  proposed: string;
  saved: Uint8Array;
  mtime: number;
  accepted?: string;
  /** The text when the proposal was decided, before any save actions. */
  last?: string;
}

export class Amendments implements vscode.FileSystemProvider, vscode.Disposable {
  private readonly drafts = new Map<string, Draft>();
  private opened = 0;
  private readonly listeners: vscode.Disposable[];
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;

  constructor(
    private readonly review: Review,
    private readonly diffs: Diffs,
  ) {
    this.listeners = [
      vscode.workspace.registerFileSystemProvider(SCHEME, this, { isCaseSensitive: true }),
      review.onDidChange(() => this.closeDecided()),
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
        for (const uri of closed.map(rightSide))
          if (uri && !tabsOf(uri.toString()).length) void this.drop(uri.toString());
      }),
    ];
  }

  async open({ proposal, uri }: FileTarget): Promise<void> {
    const target = { proposal, uri };
    let key = [...this.drafts].find(
      ([, draft]) => draft.target.proposal === proposal && draft.target.uri === uri,
    )?.[0];
    if (!key) {
      const offer = await this.review.client.sendRequest(protocol.proposed, {
        ...target,
        toAmend: true,
      });
      if (!offer) return;
      // A new name each time, since VS Code keeps a closed document's text for a while.
      const draft = standIn(SCHEME, target).with({ fragment: String(++this.opened) });
      const saved = await vscode.workspace.encode(offer.text, { encoding: "utf8bom" });
      this.drafts.set((key = draft.toString()), {
        target,
        base: offer.base,
        proposed: offer.text,
        saved,
        mtime: Date.now(),
      });
    }
    await this.diffs.openFile(target, vscode.Uri.parse(key), "amending");
  }

  /** Runs an accept with the proposal's changed drafts: all of them, or the one for `uri`. */
  async accepting(
    proposal: string,
    uri: string | undefined,
    accept: (amendments: protocol.Amendment[]) => Promise<boolean>,
  ): Promise<boolean> {
    const changed = [...this.drafts].flatMap(([key, draft]) => {
      const text = openDocument(key)?.getText();
      const chosen =
        draft.target.proposal === proposal && (uri ?? draft.target.uri) === draft.target.uri;
      return chosen && text !== undefined && !same(text, draft.proposed) ? [{ draft, text }] : [];
    });
    for (const { draft, text } of changed) draft.accepted = text;
    const applied = await accept(
      changed.map(({ draft, text }) => ({ uri: draft.target.uri, base: draft.base, text })),
    );
    for (const { draft, text } of applied ? [] : changed) {
      draft.accepted = undefined;
      if (![...this.drafts.values()].includes(draft)) void offerBack(text); // It closed meanwhile.
    }
    return applied;
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners).dispose();
  }

  private async closeDecided(): Promise<void> {
    for (const [key, draft] of this.drafts) {
      if (draft.last !== undefined || this.review.file(draft.target)) continue;
      const document = openDocument(key);
      // Closing would ask whether to save, and a keystroke may come during the save.
      draft.last = document?.getText() ?? draft.proposed;
      for (let tries = 0; tries < 5 && document?.isDirty; tries++) {
        draft.last = document.getText();
        await document.save();
      }
      await vscode.window.tabGroups.close(tabsOf(key), true);
      await this.drop(key);
    }
  }

  private async drop(key: string): Promise<void> {
    const draft = this.drafts.get(key);
    if (!draft) return;
    this.drafts.delete(key);
    const text = draft.last ?? (await vscode.workspace.decode(draft.saved));
    if (!same(text, draft.accepted ?? draft.proposed)) void offerBack(text);
  }

  private draft(uri: vscode.Uri): Draft {
    const draft = this.drafts.get(uri.toString());
    if (!draft) throw vscode.FileSystemError.FileNotFound(uri);
    return draft;
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    const { saved, mtime } = this.draft(uri);
    return { type: vscode.FileType.File, ctime: 0, mtime, size: saved.length };
  }

  readFile(uri: vscode.Uri): Uint8Array {
    return this.draft(uri).saved;
  }

  writeFile(uri: vscode.Uri, saved: Uint8Array): void {
    Object.assign(this.draft(uri), { saved, mtime: Date.now() });
  }

  watch = () => new vscode.Disposable(() => undefined);
  readDirectory = () => [];
  createDirectory = () => undefined;
  delete = refuse;
  rename = refuse;
}

function refuse(): never {
  throw vscode.FileSystemError.NoPermissions();
}

const tabsOf = (key: string) => tabs().filter((tab) => rightSide(tab)?.toString() === key);

/** VS Code evens out line endings when it loads a text. */
const same = (a: string, b: string) => a.replace(/\r\n?/g, "\n") === b.replace(/\r\n?/g, "\n");

async function offerBack(content: string): Promise<void> {
  if (
    await vscode.window.showWarningMessage(
      "Your amendment was closed without being applied.",
      "Open My Text",
    )
  ) {
    await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content }));
  }
}
