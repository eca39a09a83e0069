// Puts the parts together. The server decides everything; these only draw it.
import type * as vscode from "vscode";
import { connectAgents } from "./agents";
import { Amendments } from "./amendments";
import { registerCommands } from "./commands";
import { Diagnostics } from "./diagnostics";
import { Diffs } from "./diffs";
import { serveDocuments } from "./documents";
import { Drafts } from "./drafts";
import { createHistoryView } from "./history";
import { Inline } from "./inline";
import { Navigation } from "./navigation";
import { reportPresence } from "./presence";
import { Review } from "./review";
import { Server } from "./server";
import { createStatusBar } from "./status";
import { createPendingView } from "./view";

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  server = new Server(context);
  const review = new Review(server.client);
  const diagnostics = new Diagnostics(server.client);
  const inline = new Inline(review);
  const diffs = new Diffs(review);
  const drafts = new Drafts(review);
  const amendments = new Amendments(review, diffs, drafts);
  const navigation = new Navigation(review, inline, diffs);
  context.subscriptions.push(
    ...[server, review, diagnostics, inline, diffs, drafts, amendments],
    serveDocuments(server.client, diagnostics),
    reportPresence(server.client),
    registerCommands(review, navigation, diffs, amendments),
    createPendingView(review),
    createHistoryView(review, navigation),
    createStatusBar(review),
    connectAgents(server),
  );
  await server.start();
}

export async function deactivate(): Promise<void> {
  if (server?.client.isRunning()) await server.client.stop();
}
