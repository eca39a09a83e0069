// Keeps the hunks near each editor's viewport drawn. Drawing never touches the buffer.
import * as vscode from "vscode";
import { Decorations } from "./decorations";
import { Lenses } from "./lenses";
import * as protocol from "./protocol";
import { isDisconnection, type Review, type Target, targetOf } from "./review";
import { Threads } from "./threads";

const MARGIN_LINES = 40;
const DEBOUNCE_MS = 60;

export class Inline implements vscode.Disposable {
  private drawn = new Map<vscode.TextEditor, protocol.Hunk[]>();
  private readonly decorations = new Decorations();
  private readonly threads: Threads;
  private readonly lenses: Lenses;
  private readonly listeners: vscode.Disposable[];
  private timer: NodeJS.Timeout | undefined;
  /** The hunk last stepped to, which settles a tie between those that start in one place. */
  private stepped: Target | undefined;
  private latest: Promise<void> = Promise.resolve();

  constructor(private readonly review: Review) {
    this.threads = new Threads(review);
    this.lenses = new Lenses(review);
    const soon = (document: vscode.TextDocument) => {
      if (review.isPending(document.uri))
        this.timer ??= setTimeout(() => void this.refresh(), DEBOUNCE_MS);
    };
    this.listeners = [
      review.onDidChange(() => this.refresh()),
      vscode.window.onDidChangeVisibleTextEditors(() => this.refresh()),
      vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) =>
        soon(textEditor.document),
      ),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        if (!this.timer) this.markCurrent(textEditor);
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => soon(document)),
    ];
  }

  private refresh(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    return (this.latest = this.latest
      .then(() => this.draw())
      .catch((error: unknown) => {
        if (!isDisconnection(error))
          this.review.client.error("Drawing the hunks failed.", error, false);
      }));
  }

  arriveAt(target: Target): Promise<void> {
    this.stepped = target;
    return this.refresh();
  }

  /** What a key acts on. */
  async current(editor: vscode.TextEditor): Promise<Target | undefined> {
    await (this.timer ? this.refresh() : this.latest);
    const hunk = nearest(editor, this.drawn.get(editor) ?? [], this.stepped);
    return hunk && targetOf({ document: editor.document, hunk });
  }

  targetOf(thread: unknown): Target | undefined {
    return this.threads.targetOf(thread);
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(
      ...this.listeners,
      this.decorations,
      this.threads,
      this.lenses,
    ).dispose();
  }

  private async draw(): Promise<void> {
    const editors = vscode.window.visibleTextEditors.filter(({ document }) =>
      this.review.isPending(document.uri),
    );
    if (!editors.length && !this.drawn.size) return;
    const replies = await Promise.all(editors.map((editor) => this.fetch(editor)));
    const before = this.drawn;
    this.drawn = new Map();
    for (const [index, editor] of editors.entries()) {
      // After a keystroke the old marks have moved with the text, and another refresh is due.
      const reply = replies[index];
      const isCurrent = reply?.version === editor.document.version;
      this.drawn.set(editor, isCurrent ? reply.hunks : (before.get(editor) ?? []));
      if (!isCurrent) continue;
      this.decorations.draw(editor, reply.hunks);
      this.markCurrent(editor);
    }
    for (const editor of before.keys()) {
      if (!this.drawn.has(editor)) this.decorations.clear(editor);
    }
    const byDocument = new Map<vscode.TextDocument, Map<string, protocol.Hunk>>();
    for (const [{ document }, hunks] of this.drawn) {
      const keyed = hunks.map((hunk) => [`${hunk.proposal}/${hunk.id}`, hunk] as const);
      byDocument.set(document, new Map([...(byDocument.get(document) ?? []), ...keyed]));
    }
    const all = [...byDocument].flatMap(([document, hunks]) =>
      [...hunks.values()].map((hunk) => ({ document, hunk })),
    );
    this.threads.draw(all);
    this.lenses.draw(all);
  }

  private markCurrent(editor: vscode.TextEditor): void {
    const hunks = this.drawn.get(editor);
    if (hunks) this.decorations.markCurrent(editor, nearest(editor, hunks, this.stepped));
  }

  private fetch({ document, visibleRanges }: vscode.TextEditor) {
    return this.review.client.sendRequest(protocol.hunks, {
      uri: document.uri.toString(),
      firstLine: visibleRanges[0]?.start.line ?? 0,
      lastLine: visibleRanges.at(-1)?.end.line ?? 0,
      margin: MARGIN_LINES,
    });
  }
}

/** The hunk at the cursor, else the nearest on screen. Never one that cannot be seen. */
function nearest(
  editor: vscode.TextEditor,
  hunks: protocol.Hunk[],
  stepped?: Target,
): protocol.Hunk | undefined {
  const { line, character } = editor.selection.active;
  const isOnScreen = ({ range }: protocol.Hunk) =>
    editor.visibleRanges.some(
      ({ start, end }) => range.end.line >= start.line && range.start.line <= end.line,
    );
  const distance = ({ proposal, id, range: { start, end } }: protocol.Hunk) => {
    if (start.line === line && start.character === character)
      return proposal === stepped?.proposal && id === stepped.hunk ? -2 : -1;
    const last = end.character || end.line === start.line ? end.line : end.line - 1;
    const lines = Math.max(start.line - line, line - last, 0);
    const columns = Math.max(start.character - character, character + 1 - end.character, 0);
    return lines * 1e9 + (start.line === end.line ? columns : 0);
  };
  return hunks.filter(isOnScreen).sort((a, b) => distance(a) - distance(b))[0];
}
