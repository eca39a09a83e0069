// The status bar: what is waiting, and whether anything is being accepted unasked.
import * as vscode from "vscode";
import { counted, withoutIcons } from "./escape";
import { caption, type Review } from "./review";
import { userSetting } from "./settings";

export function createStatusBar(review: Review): vscode.Disposable {
  const pending = vscode.window.createStatusBarItem("pending", vscode.StatusBarAlignment.Left, -1);
  const automatic = vscode.window.createStatusBarItem(
    "autoAccept",
    vscode.StatusBarAlignment.Left,
    -2,
  );
  pending.name = "Redline: Pending";
  automatic.name = "Redline: Auto-Accept";
  automatic.command = "redline.stopAutoAccept";

  function update(): void {
    const { proposals, trusted } = review.queue;
    const hunks = proposals
      .flatMap(({ files }) => files)
      .reduce((sum, file) => sum + file.hunks, 0);
    const running = review.client.isRunning();
    pending.text = hunks
      ? `$(request-changes) ${counted(hunks, "hunk")} to review`
      : running
        ? "$(request-changes) Redline"
        : "$(circle-slash) Redline is off";
    pending.tooltip =
      proposals.slice(0, 10).map(caption).join("\n") ||
      (running ? "Nothing to review" : "Start Redline");
    pending.command = hunks
      ? "redline.next"
      : running
        ? "redline.pending.focus"
        : "redline.restart";
    pending.backgroundColor = hunks
      ? new vscode.ThemeColor("statusBarItem.warningBackground")
      : undefined;
    pending.show();

    const covered = [...trusted, ...[userSetting("autoAccept")].flat().map(String)];
    automatic.text = `$(zap) Auto-accepting ${withoutIcons(covered.slice(0, 3).join(", "))}${covered.length > 3 ? ", …" : ""}`;
    automatic.tooltip = trusted.length
      ? "Stop accepting from these agents"
      : "Change redline.autoAccept";
    if (covered.length) automatic.show();
    else automatic.hide();
  }

  update();
  return vscode.Disposable.from(
    pending,
    automatic,
    review.onDidChange(update),
    vscode.workspace.onDidChangeConfiguration(update),
  );
}
