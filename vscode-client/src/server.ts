// Starts the language server, and keeps it supplied with settings.
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  type Executable,
  LanguageClient,
  RevealOutputChannelOn,
  type StaticFeature,
} from "vscode-languageclient/node";
import { applyEdit } from "./edits";
import { installLauncher, launcher } from "./launcher";
import * as protocol from "./protocol";
import { type Command, findCommand, run } from "./python";
import { encodingName, serverSettings } from "./settings";

const capabilities: StaticFeature = {
  fillClientCapabilities(declared) {
    declared.experimental = { redline: { previews: true, documents: true, presence: true } };
  },
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};

export class Server implements vscode.Disposable {
  readonly client: LanguageClient;
  command: Command | undefined;
  private readonly log = vscode.window.createOutputChannel("Redline", { log: true });
  private readonly executable: Executable = { command: "" };
  private readonly listeners = [
    vscode.workspace.onDidChangeWorkspaceFolders(() => this.sendSettings()),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("redline.python")) void this.start();
      else if (["redline", "files.encoding"].some((name) => event.affectsConfiguration(name))) {
        this.sendSettings();
      }
    }),
    vscode.commands.registerCommand("redline.restart", () => this.start()),
    vscode.commands.registerCommand("redline.showLog", () => this.log.show(true)),
  ];

  constructor(private readonly context: vscode.ExtensionContext) {
    this.client = new LanguageClient("redline", "Redline", this.executable, {
      documentSelector: [{ scheme: "file" }],
      initializationOptions: serverSettings,
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      middleware: {
        didOpen: async (document, next) => {
          await next(document);
          await this.client.sendNotification(protocol.encoding, {
            uri: document.uri.toString(),
            encoding: encodingName(document.encoding),
          });
        },
        workspace: { handleApplyEdit: ({ edit }) => applyEdit(this.client, edit) },
      },
    });
    this.client.registerFeature(capabilities);
  }

  async start(): Promise<void> {
    try {
      if (this.client.isRunning()) await this.client.stop();
      const command = await findCommand(this.context.asAbsolutePath("bundled"), this.log);
      this.command = command;
      installLauncher(this.context, command);
      this.executable.command = command.program;
      this.executable.args = [...command.args, "lsp"];
      this.executable.options = { cwd: command.cwd };
      await this.client.start();
    } catch (error) {
      void this.offerHelp(error instanceof Error ? error.message : String(error));
    }
  }

  /** Runs the `redline` command in a folder, and gives what it prints. */
  async run(args: string[], folder: vscode.Uri, alsoFine: number[] = []): Promise<string> {
    if (!this.command) throw new Error("Redline has not found a Python to run on.");
    const options = { cwd: folder.fsPath, env: { ...process.env, REDLINE_COMMAND: launcher } };
    try {
      return (await run(this.command.program, [...this.command.args, ...args], options)).stdout;
    } catch (error) {
      const { code, stdout, stderr } = error as { code: number; stdout: string; stderr: string };
      if (alsoFine.includes(code)) return stdout;
      throw new Error(stderr || stdout || String(error), { cause: error });
    }
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners, this.log).dispose();
  }

  private async offerHelp(message: string): Promise<void> {
    const actions = {
      "Try Again": () => this.start(),
      "Open Settings": () =>
        vscode.commands.executeCommand("workbench.action.openSettings", "redline.python"),
    };
    const names = Object.keys(actions) as (keyof typeof actions)[];
    const chosen = await vscode.window.showErrorMessage(message, ...names);
    if (chosen) await actions[chosen]();
  }

  private sendSettings(): void {
    if (!this.client.isRunning()) return;
    const settings = { redline: serverSettings() };
    void this.client.sendNotification(DidChangeConfigurationNotification.type, { settings });
  }
}
