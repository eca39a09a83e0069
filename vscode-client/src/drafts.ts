// The two sides of an amendment, as a file system, so that VS Code restores their tab after a
// reload. The server stores the text.
import * as vscode from "vscode";
import { currentText, type FileTarget, standIn, stoodFor } from "./diffs";
import * as protocol from "./protocol";
import type { Review } from "./review";
import { openDocument } from "./tabs";

export const AMEND = "redline-amend";
export const BEFORE = "redline-before";
const STORE_MS = 100;

export interface Draft {
  uri: vscode.Uri;
  target: FileTarget;
  /** Names the text of the file that the draft was made from. */
  base: string;
  /** Undefined if the server knows of no such draft. */
  proposed?: string;
  saved: string;
  accepted?: string;
  closing?: true;
  timer?: NodeJS.Timeout;
}

export class Drafts implements vscode.FileSystemProvider, vscode.Disposable {
  private readonly drafts = new Map<string, Promise<Draft>>();
  private readonly listeners: vscode.Disposable[];
  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;

  constructor(private readonly review: Review) {
    this.listeners = [
      ...[AMEND, BEFORE].map((scheme) =>
        vscode.workspace.registerFileSystemProvider(scheme, this, {
          isCaseSensitive: true,
          isReadonly: scheme === BEFORE,
        }),
      ),
      vscode.workspace.onDidChangeTextDocument(async ({ document }) => {
        const draft = await this.drafts.get(document.uri.toString());
        if (draft) draft.timer ??= setTimeout(() => void this.store(draft), STORE_MS);
      }),
    ];
  }

  /** Starts from the stored draft if there is one, else from the proposed text. */
  async create(target: FileTarget): Promise<Draft | undefined> {
    const offer = await this.offer(target);
    if (!offer) return undefined;
    // The name holds the base, so that text which VS Code restores is never given another. It is
    // new each time, since VS Code keeps a closed document's text for a while.
    return this.get(standIn(AMEND, target).with({ fragment: `${offer.base}.${Date.now()}` }));
  }

  get(uri: vscode.Uri): Promise<Draft> {
    const draft = this.drafts.get(uri.toString()) ?? this.load(uri);
    this.drafts.set(uri.toString(), draft);
    return draft;
  }

  /** Gives the draft, unless it is already gone. */
  async forget(uri: vscode.Uri): Promise<Draft | undefined> {
    const loading = this.drafts.get(uri.toString());
    this.drafts.delete(uri.toString());
    const draft = await loading;
    if (draft) draft.closing = true;
    return draft;
  }

  async store(draft: Draft): Promise<void> {
    draft.timer = undefined;
    if (draft.closing || draft.proposed === undefined) return;
    await this.send(draft.target, draft.base, openDocument(draft.uri)?.getText() ?? draft.saved);
  }

  async send(target: FileTarget, base: string, text: string | null): Promise<void> {
    if (this.review.file(target))
      await this.review.client.sendNotification(protocol.draft, { ...target, base, text });
  }

  /** Null once the proposal is over. The server waits for one that it is still restoring. */
  offer(target: FileTarget) {
    return this.review.ask(protocol.proposed, { ...target, toAmend: true });
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners).dispose();
  }

  private async load(uri: vscode.Uri): Promise<Draft> {
    const [target, base = ""] = [targetOf(uri), uri.fragment.split(".")[0]];
    const offer = await this.offer(target);
    return offer?.base === base
      ? { uri, target, base, proposed: offer.text, saved: offer.draft ?? offer.text }
      : { uri, target, base, saved: "" };
  }

  // Nothing else writes these files, and a time that never moves raises no conflict on saving.
  stat = () => ({ type: vscode.FileType.File, ctime: 0, mtime: 0, size: 0 });

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const text =
      uri.scheme === BEFORE
        ? await currentText(this.review.current(targetOf(uri)))
        : (await this.get(uri)).saved;
    return vscode.workspace.encode(text, { encoding: "utf8bom" });
  }

  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    const text = await vscode.workspace.decode(content);
    (await this.get(uri)).saved = text;
  }

  watch = () => new vscode.Disposable(() => undefined);
  readDirectory = () => [];
  createDirectory = () => undefined;
  delete = refuse;
  rename = refuse;
}

function targetOf(uri: vscode.Uri): FileTarget {
  const target = stoodFor(uri);
  if (!target) throw vscode.FileSystemError.FileNotFound(uri);
  return target;
}

function refuse(): never {
  throw vscode.FileSystemError.NoPermissions();
}
