// Shows new lines under the ones they replace, and a move or deletion above its file. A comment
// thread is the one stable API that can make room between an editor's lines.
import * as vscode from "vscode";
import { asHtml, counted } from "./escape";
import type * as protocol from "./protocol";
import { type Placed, type Review, type Target, targetOf } from "./review";

// Brings the new lines level with the editor's text, beside the usual gutter.
const GUTTER = " +   ";

interface Shown {
  thread: vscode.CommentThread;
  target: Target;
}

export class Threads implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController("redline", "Redline");
  private shown = new Map<string, Shown>();

  constructor(private readonly review: Review) {}

  draw(hunks: Placed[]): void {
    const before = this.shown;
    this.shown = new Map();
    for (const placed of hunks) {
      const { document, hunk } = placed;
      const proposal = this.review.proposal(hunk.proposal);
      const operation = this.review.operation(placed);
      if (!proposal || !(operation || hasThread(hunk))) continue;
      const target = targetOf(placed);
      const body = operation ? `<h3>${asHtml(operation.sentence)}</h3>` : html(hunk, document);
      // An empty range, since a thread tints its range over the decorations. None means the top.
      const above = operation ? -1 : hunk.line + hunk.removed - 1;
      const range = above < 0 ? undefined : new vscode.Range(above, 0, above, 0);
      const key = JSON.stringify([target, body, !range]);
      const label = proposal.description || `Proposed ${operation?.noun.toLowerCase() ?? "text"}`;
      const thread =
        before.get(key)?.thread ?? this.create(document.uri, range, body, proposal.agent, label);
      thread.contextValue ??= operation ? "operation" : "text";
      if (thread.range?.start.line !== range?.start.line) thread.range = range;
      before.delete(key);
      this.shown.set(key, { thread, target });
    }
    for (const { thread } of before.values()) thread.dispose();
  }

  targetOf(thread: unknown): Target | undefined {
    return [...this.shown.values()].find((shown) => shown.thread === thread)?.target;
  }

  dispose(): void {
    this.controller.dispose();
  }

  private create(
    uri: vscode.Uri,
    range: vscode.Range | undefined,
    html: string,
    agent: string,
    label: string,
  ): vscode.CommentThread {
    const body = new vscode.MarkdownString(html);
    body.supportHtml = true;
    const comment = { body, mode: vscode.CommentMode.Preview, author: { name: agent } };
    // A thread may have no range, although the signature does not say so.
    const thread = this.controller.createCommentThread(uri, range as vscode.Range, [comment]);
    thread.label = label;
    thread.canReply = false;
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    return thread;
  }
}

const hasThread = (hunk: protocol.Hunk) => !hunk.inline && hunk.added.length > 0;

function html({ added, omitted }: protocol.Hunk, document: vscode.TextDocument): string {
  const tab = " ".repeat(vscode.workspace.getConfiguration("editor", document).get("tabSize", 4));
  const tint = (name: string, inner: string) =>
    `<span style="background-color:var(--vscode-diffEditor-${name}Background);">${inner}</span>`;
  const rows = added.map((line) =>
    line.map(([text, stressed]) => ({ text: text.replaceAll("\t", tab), stressed })),
  );
  const length = (row: (typeof rows)[number]) =>
    row.reduce((sum, { text }) => sum + text.length, 0);
  const width = Math.min(Math.max(...rows.map(length), 60), 100) + 1;
  const lines = rows.map((row) => {
    const words = row.map(({ text, stressed }) =>
      stressed ? tint("insertedText", asHtml(text)) : asHtml(text),
    );
    const padding = " ".repeat(Math.max(0, width - length(row)));
    return tint("insertedLine", GUTTER + words.join("") + padding);
  });
  const rest = omitted
    ? `\n\n${counted(omitted, "more line")}: open the proposal in the diff editor to see them.`
    : "";
  return `<div><code>${lines.join("<br>")}</code></div>${rest}`;
}
