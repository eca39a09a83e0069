// Applies the server's edits, or refuses them whole.
import * as vscode from "vscode";
import {
  type ApplyWorkspaceEditResult,
  DeleteFile,
  type LanguageClient,
  RenameFile,
  TextDocumentEdit,
  type WorkspaceEdit,
} from "vscode-languageclient/node";
import { openDocument } from "./tabs";

export async function applyEdit(
  client: LanguageClient,
  edit: WorkspaceEdit,
): Promise<ApplyWorkspaceEditResult> {
  const changes = edit.documentChanges ?? [];
  // VS Code keeps the text edits if a later move or deletion fails.
  const possible = (await Promise.all(changes.map(isPossible))).every(Boolean);
  const converted = await client.protocol2CodeConverter.asWorkspaceEdit(edit);
  // The stock client would edit a closed document unchecked. Nothing may be awaited from here on.
  const current = changes
    .filter((change) => TextDocumentEdit.is(change))
    .every(({ textDocument: { uri, version } }) => openDocument(uri)?.version === version);
  return { applied: possible && current && (await vscode.workspace.applyEdit(converted)) };
}

async function isPossible(change: unknown): Promise<boolean> {
  if (DeleteFile.is(change)) return exists(change.uri);
  if (!RenameFile.is(change)) return TextDocumentEdit.is(change);
  // Where case does not count, a file that only changes its case finds itself in the way.
  const recased = change.oldUri.toLowerCase() === change.newUri.toLowerCase();
  return (await exists(change.oldUri)) && (recased || !(await exists(change.newUri)));
}

const exists = (uri: string) =>
  vscode.workspace.fs.stat(vscode.Uri.parse(uri)).then(
    () => true,
    () => false,
  );
