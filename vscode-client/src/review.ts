// The server's queue, as the rest of the extension sees it.
import * as vscode from "vscode";
import { ExecuteCommandRequest, type LanguageClient } from "vscode-languageclient/node";
import * as protocol from "./protocol";

/** What a command is about: a proposal, and perhaps one of its files, and a hunk in that. */
export interface Target {
  proposal: string;
  uri?: string;
  hunk?: number;
}

export class Review implements vscode.Disposable {
  queue: protocol.Queue = { proposals: [], trusted: [] };
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly listeners: vscode.Disposable[];

  constructor(readonly client: LanguageClient) {
    this.listeners = [
      client.onNotification(protocol.queue, (queue) => this.update(queue)),
      client.onDidChangeState(() => this.update({ proposals: [], trusted: [] })),
    ];
  }

  proposal(id: string): protocol.Proposal | undefined {
    return this.queue.proposals.find((proposal) => proposal.id === id);
  }

  file({ proposal, uri }: Target): protocol.PendingFile | undefined {
    return this.proposal(proposal)?.files.find((file) => spellings(file).includes(uri ?? ""));
  }

  isPending(uri: vscode.Uri): boolean {
    return this.uris().includes(uri.toString());
  }

  execute<T>(command: string, ...args: unknown[]): Promise<T> {
    return this.client.sendRequest(ExecuteCommandRequest.type, {
      command,
      arguments: args,
    }) as Promise<T>;
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners, this.changed).dispose();
  }

  private uris(): string[] {
    return this.queue.proposals.flatMap((proposal) => proposal.files.flatMap(spellings));
  }

  private update(queue: protocol.Queue): void {
    for (const file of queue.proposals.flatMap((proposal) => proposal.files)) {
      file.uri = vscode.Uri.parse(file.uri).toString(); // The server escapes other characters.
    }
    this.queue = queue;
    this.changed.fire();
    const paths = this.uris().map((uri) => vscode.Uri.parse(uri).fsPath);
    void vscode.commands.executeCommand("setContext", "redline.pending", paths.length > 0);
    void vscode.commands.executeCommand("setContext", "redline.pendingPaths", paths);
  }
}

const spellings = (file: protocol.PendingFile) => [file.uri, ...file.openAs];

/** Who proposes what, with anything that the developer should know first. */
export function caption({ agent, description, warnings }: protocol.Proposal): string {
  const warning = warnings.length ? ` (⚠ ${warnings.join("; ")})` : "";
  return agent + warning + (description && `: ${description}`);
}

/** A hunk, where it is drawn. */
export interface Placed {
  document: vscode.TextDocument;
  hunk: protocol.Hunk;
}

export function targetOf({ document, hunk }: Placed): Target {
  return { proposal: hunk.proposal, uri: document.uri.toString(), hunk: hunk.id };
}

export const fate = ({ creates, deletes }: protocol.PendingFile) =>
  creates ? "new file" : deletes ? "to be deleted" : "";
