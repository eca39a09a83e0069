// Tells the server that this window is there, and when it is the one in use.
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import * as protocol from "./protocol";

export function reportPresence(client: LanguageClient): vscode.Disposable {
  const reportFocus = async () => {
    if (client.isRunning() && vscode.window.state.focused)
      await client.sendNotification(protocol.focus, {});
  };
  return vscode.Disposable.from(
    client.onDidChangeState(reportFocus),
    vscode.window.onDidChangeWindowState(reportFocus),
    // A remote extension host outlives its window by hours. Only the window can run this command.
    client.onRequest(protocol.ping, async () => {
      await vscode.commands.executeCommand("setContext", "redline.present", true);
      return null;
    }),
  );
}
