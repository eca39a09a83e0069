// Opens, saves and reloads documents when the server asks.
import path from "node:path";
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import type { Diagnostics } from "./diagnostics";
import { tabs } from "./diffs";
import { withoutLinks } from "./escape";
import * as protocol from "./protocol";
import { encodingName } from "./settings";

const WATCH_MS = 5000;

export function openDocument(uri: string): vscode.TextDocument | undefined {
  const wanted = vscode.Uri.parse(uri).toString();
  return vscode.workspace.textDocuments.find((document) => document.uri.toString() === wanted);
}

export function serveDocuments(
  client: LanguageClient,
  diagnostics: Diagnostics,
): vscode.Disposable {
  return vscode.Disposable.from(
    client.onRequest(protocol.open, ({ uri, withText }) =>
      open(vscode.Uri.parse(uri), diagnostics, withText),
    ),
    client.onRequest(protocol.save, ({ uri, version }) => save(uri, version)),
    client.onNotification(protocol.reload, ({ uri }) => watch(vscode.Uri.parse(uri))),
    client.onNotification(protocol.conflict, ({ uri }) => offerToResolve(vscode.Uri.parse(uri))),
  );
}

async function open(
  uri: vscode.Uri,
  diagnostics: Diagnostics,
  withText?: boolean,
): Promise<protocol.DocumentState | null> {
  if (vscode.workspace.notebookDocuments.some((each) => each.uri.toString() === uri.toString())) {
    return { unsupported: "is open as a notebook" };
  }
  try {
    const document = await vscode.workspace.openTextDocument(uri);
    return {
      uri: document.uri.toString(),
      version: document.version,
      dirty: document.isDirty,
      encoding: encodingName(document.encoding),
      readOnly: isMarkedReadOnly(document),
      checked: diagnostics.checks(document),
      text: withText ? document.getText() : undefined,
    };
  } catch (error) {
    // A tab may hold a file that is too large for extensions, unsaved typing and all.
    const held = tabs().some(
      ({ input, isDirty }) =>
        isDirty && input instanceof vscode.TabInputText && input.uri.toString() === uri.toString(),
    );
    return held
      ? { unsupported: `has unsaved changes that cannot be read (${String(error)})` }
      : null;
  }
}

/** VS Code stops typing in such a document, but not a WorkspaceEdit. */
function isMarkedReadOnly(document: vscode.TextDocument): boolean {
  const folder = vscode.workspace.getWorkspaceFolder(document.uri);
  const matches = (setting: string) =>
    Object.entries(vscode.workspace.getConfiguration("files", document).get(setting, {}))
      .flatMap(([glob, on]) =>
        on && folder ? [glob, new vscode.RelativePattern(folder, glob)] : [],
      )
      .some((pattern) => vscode.languages.match({ pattern }, document));
  return matches("readonlyInclude") && !matches("readonlyExclude");
}

async function save(uri: string, version: number) {
  const document = openDocument(uri);
  if (document?.version !== version) return { saved: false, moved: true, version };
  // Auto-save may have come first, and then save() says false.
  const saved = (await document.save()) || !document.isDirty;
  return { saved, moved: false, version: document.version };
}

/**
 * VS Code reloads a clean document when any watcher reports its file, even one that
 * `files.watcherExclude` covers. Reverting would be quicker, but could drop a keystroke.
 */
function watch(uri: vscode.Uri): void {
  const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(uri, "*"));
  setTimeout(() => void watcher.dispose(), WATCH_MS);
}

async function offerToResolve(uri: vscode.Uri): Promise<void> {
  const chosen = await vscode.window.showWarningMessage(
    `${withoutLinks(path.basename(uri.fsPath))} changed on disk and differs from your editor, so agents cannot use it. ` +
      "Revert discards your unsaved changes.",
    "Compare",
    "Revert",
  );
  if (!chosen) return;
  const editor = await vscode.window.showTextDocument(uri);
  if (vscode.window.activeTextEditor !== editor) return;
  await vscode.commands.executeCommand(
    chosen === "Compare"
      ? "workbench.files.action.compareWithSaved"
      : "workbench.action.files.revert",
  );
}
