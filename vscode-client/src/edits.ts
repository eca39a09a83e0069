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
  const failureReason = (await Promise.all(changes.map(obstacle))).find(Boolean);
  if (failureReason) return { applied: false, failureReason };
  const [first] = changes;
  if (changes.length === 1 && RenameFile.is(first) && !openDocument(first.oldUri)?.isDirty)
    return moveQuietly(first);
  const converted = await client.protocol2CodeConverter.asWorkspaceEdit(edit);
  // The stock client would edit a closed document unchecked. Nothing may be awaited from here on.
  const current = changes
    .filter((change) => TextDocumentEdit.is(change))
    .every(({ textDocument: { uri, version } }) => openDocument(uri)?.version === version);
  return { applied: current && (await vscode.workspace.applyEdit(converted)) };
}

/**
 * After a WorkspaceEdit's move, TypeScript asks in a dialog whether to update the imports, which
 * the proposal's next hunks are about to do. This way the tab follows, but there is no undo step.
 */
const moveQuietly = ({ oldUri, newUri }: RenameFile) =>
  vscode.workspace.fs.rename(vscode.Uri.parse(oldUri), vscode.Uri.parse(newUri)).then(
    () => ({ applied: true }),
    (error: unknown) => ({ applied: false, failureReason: String(error) }),
  );

async function obstacle(change: unknown): Promise<string> {
  if (DeleteFile.is(change)) return missing(change.uri);
  if (!RenameFile.is(change)) return "";
  // Where case does not count, a file that only changes its case finds itself in the way.
  const recased = change.oldUri.toLowerCase() === change.newUri.toLowerCase();
  if (!recased && (await exists(change.newUri))) return `${named(change.newUri)} exists`;
  return missing(change.oldUri);
}

const named = (uri: string) => vscode.workspace.asRelativePath(vscode.Uri.parse(uri));

const missing = async (uri: string) => ((await exists(uri)) ? "" : `${named(uri)} does not exist`);

const exists = (uri: string) =>
  vscode.workspace.fs.stat(vscode.Uri.parse(uri)).then(
    () => true,
    () => false,
  );
