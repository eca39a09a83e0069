// Colours what a hunk removes, and puts short new text beside it.
import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";
import type * as protocol from "./protocol";

const colour = (id: string) => new vscode.ThemeColor(id);
const create = (options: vscode.DecorationRenderOptions) =>
  vscode.window.createTextEditorDecorationType({
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
    ...options,
  });

/** The diff editor's colours. High contrast themes have a border in place of a background. */
const tint = (side: "removed" | "inserted", part: "Line" | "Text") => ({
  backgroundColor: colour(`diffEditor.${side}${part}Background`),
  border: "1px solid",
  borderColor: colour(`diffEditor.${side}TextBorder`),
});

export const asRange = ({ start, end }: Range) =>
  new vscode.Range(start.line, start.character, end.line, end.character);

/** New lines alone hang under the line before them, so that line stands for their hunk. */
export const firstLine = ({ line, removed }: protocol.Hunk) =>
  removed ? line : Math.max(0, line - 1);

export class Decorations implements vscode.Disposable {
  private readonly types = {
    ruler: create({
      overviewRulerColor: colour("editorOverviewRuler.modifiedForeground"),
      overviewRulerLane: vscode.OverviewRulerLane.Center,
    }),
    current: create({
      isWholeLine: true,
      borderStyle: "solid",
      borderWidth: "0 0 0 3px",
      borderColor: colour("focusBorder"),
    }),
    removedLine: create({ isWholeLine: true, ...tint("removed", "Line") }),
    removedWord: create(tint("removed", "Text")),
    struckWord: create({ ...tint("removed", "Text"), textDecoration: "line-through" }),
    hiddenWord: create({ before: { ...tint("removed", "Text"), textDecoration: "line-through" } }),
    addedWord: create({
      after: { ...tint("inserted", "Text"), color: colour("editor.foreground") },
    }),
  };

  draw(editor: vscode.TextEditor, hunks: protocol.Hunk[]): void {
    const { types } = this;
    const inline = hunks.filter((hunk) => hunk.inline).flatMap((hunk) => hunk.swaps);
    const blocks = hunks.filter((hunk) => !hunk.inline && hunk.removed);
    const stressed = blocks.flatMap((hunk) => hunk.swaps);
    const removed = (swaps: typeof inline) =>
      swaps.map(({ range }) => asRange(range)).filter((range) => !range.isEmpty);
    editor.setDecorations(
      types.ruler,
      hunks.map(({ range }) => asRange(range)),
    );
    editor.setDecorations(
      types.removedLine,
      blocks.map(({ line, removed }) => new vscode.Range(line, 0, line + removed - 1, 0)),
    );
    editor.setDecorations(types.removedWord, removed(stressed));
    editor.setDecorations(types.struckWord, removed(inline.filter(({ hidden }) => !hidden)));
    editor.setDecorations(
      types.hiddenWord,
      [...inline, ...stressed]
        .filter(({ hidden }) => hidden)
        .map(({ range, hidden }) => attached(range, "before", hidden)),
    );
    editor.setDecorations(
      types.addedWord,
      inline.filter(({ text }) => text).map(({ range, text }) => attached(range, "after", text)),
    );
  }

  /** Shows which hunk the keys would decide. */
  markCurrent(editor: vscode.TextEditor, hunk: protocol.Hunk | undefined): void {
    const ranges = (hunk ? [hunk] : []).map((each) => {
      const first = firstLine(each);
      return new vscode.Range(first, 0, first + Math.max(each.removed - 1, 0), 0);
    });
    editor.setDecorations(this.types.current, ranges);
  }

  clear(editor: vscode.TextEditor): void {
    for (const type of Object.values(this.types)) editor.setDecorations(type, []);
  }

  dispose(): void {
    vscode.Disposable.from(...Object.values(this.types)).dispose();
  }
}

function attached(range: Range, side: "before" | "after", text: string): vscode.DecorationOptions {
  // CSS would fold ordinary spaces and tabs away.
  const contentText = text.replaceAll(" ", "\u00a0").replaceAll("\t", "→");
  return { range: asRange(range), renderOptions: { [side]: { contentText } } };
}
