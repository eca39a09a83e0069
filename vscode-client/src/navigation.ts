// Finds what the developer is looking at, and takes them to the next hunk when they ask.
import * as vscode from "vscode";
import { asRange } from "./decorations";
import { changeSetIn, type Diffs, stoodFor } from "./diffs";
import type { Inline } from "./inline";
import * as protocol from "./protocol";
import type { Review, Target } from "./review";

export class Navigation {
  constructor(
    private readonly review: Review,
    private readonly inline: Inline,
    private readonly diffs: Diffs,
  ) {}

  /** What a command is about, from the button that ran it or else from the active editor. */
  async target(argument: unknown): Promise<Target | undefined> {
    if (isTarget(argument)) return argument;
    if (isThread(argument)) return this.inline.targetOf(argument);
    const editors = vscode.window.visibleTextEditors;
    const editor =
      argument instanceof vscode.Uri
        ? editors.find(({ document }) => document.uri.toString() === argument.toString())
        : vscode.window.activeTextEditor;
    const changeSet = changeSetIn(vscode.window.tabGroups.activeTabGroup.activeTab);
    return (
      stoodFor(editor?.document.uri) ??
      (changeSet ? { proposal: changeSet } : editor && this.inline.current(editor))
    );
  }

  /** The hunk after (1), at or after (0), or before (-1) the cursor, in any file. */
  async step(direction: -1 | 0 | 1, from = here()): Promise<void> {
    const found = await this.review.client.sendRequest(protocol.step, { ...from, direction });
    if (!found) return;
    const target = { proposal: found.proposal, uri: vscode.Uri.parse(found.uri).toString() };
    const file = this.review.file(target);
    if (file?.creates || file?.deletes) return this.diffs.openFile(target);
    const { start } = asRange(found.range);
    const editor = await vscode.window.showTextDocument(vscode.Uri.parse(found.uri), {
      selection: new vscode.Range(start, start),
    });
    // With room below it for the new lines.
    editor.revealRange(
      new vscode.Range(start, start.translate(8)),
      vscode.TextEditorRevealType.InCenterIfOutsideViewport,
    );
    await this.inline.arriveAt({ ...target, hunk: found.hunk });
  }

  reveal({ uri }: Target): Promise<void> {
    return this.step(0, { uri, position: { line: 0, character: 0 } });
  }
}

function here(): Omit<protocol.StepParams, "direction"> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return {};
  const { line, character } = editor.selection.active;
  return {
    uri: stoodFor(editor.document.uri)?.uri ?? editor.document.uri.toString(),
    position: { line, character },
  };
}

const has = (value: unknown, key: string) =>
  typeof value === "object" && value !== null && key in value;
const isTarget = (value: unknown): value is Target => has(value, "proposal");
const isThread = (value: unknown) => has(value, "collapsibleState");
