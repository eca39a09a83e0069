// Puts Accept and Reject above each hunk.
import * as vscode from "vscode";
import { firstLine } from "./decorations";
import { withoutIcons } from "./escape";
import { caption, type Placed, type Review, type Target, targetOf } from "./review";

const MAX_PER_LINE = 4;

export class Lenses implements vscode.CodeLensProvider, vscode.Disposable {
  private hunks: Placed[] = [];
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changed.event;
  private readonly registration = vscode.languages.registerCodeLensProvider(
    { scheme: "file" },
    this,
  );

  constructor(private readonly review: Review) {}

  draw(hunks: Placed[]): void {
    this.hunks = hunks;
    this.changed.fire();
  }

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    const byLine = new Map<number, Placed[]>();
    for (const placed of this.hunks.filter((each) => each.document === document)) {
      const anchor = firstLine(placed.hunk);
      byLine.set(anchor, [...(byLine.get(anchor) ?? []), placed]);
    }
    return [...byLine].flatMap(([line, hunks]) =>
      this.commands(hunks.slice(0, MAX_PER_LINE)).map(
        (command) => new vscode.CodeLens(new vscode.Range(line, 0, line, 0), command),
      ),
    );
  }

  dispose(): void {
    vscode.Disposable.from(this.registration, this.changed).dispose();
  }

  private commands(hunks: Placed[]): vscode.Command[] {
    const button = (title: string, command: string, target: Target, tooltip: string) => ({
      title,
      tooltip,
      command: `redline.${command}`,
      arguments: [target],
    });
    const key = (letter: string) =>
      process.platform === "darwin" ? `⌃⌘${letter}` : `Alt+${letter}`;
    const numbered = hunks.filter((placed) => !this.review.operation(placed));
    return hunks.flatMap((placed, index) => {
      const target = targetOf(placed);
      const proposal = this.review.proposal(target.proposal);
      if (!proposal) return [];
      const operation = this.review.operation(placed);
      const number = numbered.length > 1 ? ` ${numbered.indexOf(placed) + 1}` : "";
      const which = operation ? ` ${operation.noun}` : number;
      const left = proposal.files.reduce((sum, file) => sum + file.hunks, 0);
      const isLast = hunks[index + 1]?.hunk.proposal !== proposal.id;
      const first = this.hunks.find(({ hunk }) => hunk.proposal === proposal.id);
      const isFirst = first !== undefined && hunks.includes(first);
      const about = isFirst || proposal.warnings.length ? caption(proposal) : proposal.agent;
      return [
        button(
          `$(check)\u00a0Accept${which}`,
          "acceptHunk",
          target,
          `Accept this hunk (${key("Y")})`,
        ),
        button(
          `$(close)\u00a0Reject${which}`,
          "rejectHunk",
          target,
          `Reject this hunk (${key("N")})`,
        ),
        ...(isLast && left > 1 && proposal.intact
          ? [
              button(
                `$(check-all)\u00a0Accept All ${left}`,
                "acceptProposal",
                target,
                "Accept the whole proposal, in every file",
              ),
            ]
          : []),
        ...(isLast ? [button(withoutIcons(about), "more", target, "More actions")] : []),
      ];
    });
  }
}
