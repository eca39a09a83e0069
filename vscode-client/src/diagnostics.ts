// Gives the server a document's errors and warnings, or null if they cannot be trusted yet.
import * as vscode from "vscode";
import type { LanguageClient } from "vscode-languageclient/node";
import * as protocol from "./protocol";
import { openDocument } from "./tabs";

const WAIT_MS = 1500;
const START_MS = 5000;
const QUIET_MS = 150; // for a second checker to speak
const TYPESCRIPT = ["typescript", "typescriptreact", "javascript", "javascriptreact"];
const BUILT_IN = [...TYPESCRIPT, "json", "jsonc", "css", "scss", "less"];

interface TsResponse {
  body?: { text: string; category: string; start: { line: number } }[];
}

export class Diagnostics implements vscode.Disposable {
  // No API lists checkers, so a language has one if it is built in or one has been heard from.
  private readonly languages = new Set(BUILT_IN);
  // Since when a checker has had the document's text to work on. 0 once it has answered.
  private readonly unansweredSince = new WeakMap<vscode.TextDocument, number>();
  private readonly knownToTypeScript = new WeakSet<vscode.TextDocument>();
  private readonly heard = new vscode.EventEmitter<vscode.TextDocument>();
  private readonly listeners: vscode.Disposable[];

  constructor(private readonly client: LanguageClient) {
    const touch = (document: vscode.TextDocument) => this.unansweredSince.set(document, Date.now());
    const noteShown = () => {
      for (const { document } of vscode.window.visibleTextEditors) {
        if (!this.unansweredSince.has(document)) touch(document);
      }
    };
    noteShown();
    this.listeners = [
      vscode.window.onDidChangeVisibleTextEditors(noteShown),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (!contentChanges.length) return;
        if (isVisible(document)) touch(document);
        else this.unansweredSince.delete(document); // Most checkers skip hidden documents.
      }),
      vscode.languages.onDidChangeDiagnostics(({ uris }) => this.hear(uris)),
      client.onRequest(protocol.diagnostics, ({ uri, fresh }) => this.problems(uri, fresh)),
    ];
  }

  checks(document: vscode.TextDocument): boolean {
    return this.languages.has(document.languageId);
  }

  /** TypeScript's first answer about a file may have to wait for its server and its project. */
  async ready(document: vscode.TextDocument): Promise<void> {
    if (TYPESCRIPT.includes(document.languageId) && !this.knownToTypeScript.has(document))
      await this.fromTypeScript(document, START_MS);
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners, this.heard).dispose();
  }

  private hear(uris: readonly vscode.Uri[]): void {
    const changed = new Set(uris.map(String));
    for (const document of vscode.workspace.textDocuments) {
      if (!changed.has(document.uri.toString())) continue;
      if (published(document).length) this.languages.add(document.languageId);
      this.unansweredSince.set(document, 0);
      this.heard.fire(document);
    }
  }

  private async problems(uri: string, fresh: boolean): Promise<protocol.Problem[] | null> {
    const document = openDocument(uri);
    if (!document) return null;
    if (TYPESCRIPT.includes(document.languageId)) return this.fromTypeScript(document, WAIT_MS);
    const since = this.unansweredSince.get(document);
    if (since === undefined) return null;
    if (fresh) return (await this.answered(document, since === 0)) ? published(document) : null;
    return Date.now() - since > WAIT_MS ? published(document) : null;
  }

  private fromTypeScript(document: vscode.TextDocument, limit: number) {
    const asked = askTypeScript(document)
      .catch((error: unknown) => {
        this.client.warn(`TypeScript did not check ${document.fileName}.`, error, false);
        return null;
      })
      .finally(() => this.knownToTypeScript.add(document));
    return Promise.race([asked, new Promise<null>((resolve) => setTimeout(resolve, limit, null))]);
  }

  private answered(document: vscode.TextDocument, already: boolean): Promise<boolean> {
    return new Promise((resolve) => {
      const finish = (result: boolean) => {
        listener.dispose();
        resolve(result);
      };
      const listener = this.heard.event((about) => {
        if (about === document) setTimeout(finish, QUIET_MS, true);
      });
      setTimeout(finish, already ? QUIET_MS : WAIT_MS, already);
    });
  }
}

const isVisible = (document: vscode.TextDocument) =>
  vscode.window.visibleTextEditors.some((editor) => editor.document === document);

function published(document: vscode.TextDocument): protocol.Problem[] {
  return vscode.languages
    .getDiagnostics(document.uri)
    .filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning)
    .map(({ severity, message, source, range }) => ({
      severity: severity === vscode.DiagnosticSeverity.Error ? "error" : "warning",
      message,
      source: source ?? document.languageId,
      line: range.start.line,
    }));
}

/** It publishes nothing for a file that stays clean or has no tab, but it answers when asked. */
async function askTypeScript(document: vscode.TextDocument): Promise<protocol.Problem[] | null> {
  const ask = (request: string) =>
    vscode.commands.executeCommand<TsResponse | undefined>("typescript.tsserverRequest", request, {
      file: document.uri,
    });
  const responses = await Promise.all(
    ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"].map(ask),
  );
  if (!responses.every((response) => response?.body)) return null;
  return responses
    .flatMap((response) => response?.body ?? [])
    .flatMap(({ category, text, start }) =>
      category === "error" || category === "warning"
        ? [{ severity: category, message: text, source: "ts", line: start.line - 1 }]
        : [],
    );
}
