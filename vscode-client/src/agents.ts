// Connects agents: Copilot through VS Code's MCP API, the others through `redline setup`.
import * as vscode from "vscode";
import { withoutLinks } from "./escape";
import type { Server } from "./server";

const AGENTS = [
  { label: "Claude Code", id: "claude" },
  { label: "Codex", id: "codex" },
  { label: "Gemini CLI", id: "gemini" },
  { label: "opencode", id: "opencode" },
  { label: "Cursor", id: "cursor" },
];
// Copilot cuts a tool's result at 8 KiB.
const COPILOT = ["mcp", "--agent", "Copilot", "--page-bytes", "7500"];
const SAMPLE =
  "# Sample\n\nAgents edit behind your back.\n\nType anywhere in this file, and the proposal follows.\n";

export function connectAgents(server: Server): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const inFolder = (act: (folder: vscode.Uri) => Promise<void>) => async () => {
    const folders = vscode.workspace.workspaceFolders ?? [];
    if (!folders.length) return void vscode.window.showInformationMessage("Open a folder first.");
    const folder = folders.length > 1 ? await vscode.window.showWorkspaceFolderPick() : folders[0];
    try {
      if (folder) await act(folder.uri);
    } catch (error) {
      void vscode.window.showErrorMessage(
        withoutLinks(error instanceof Error ? error.message : String(error)),
      );
    }
  };

  async function connect(folder: vscode.Uri): Promise<void> {
    const agent = await vscode.window.showQuickPick(AGENTS, {
      placeHolder: "The agent to set up for this project",
    });
    if (!agent) return;
    const detail = await server.run(["setup", agent.id], folder);
    await vscode.window.showInformationMessage(`${agent.label} is set up`, { modal: true, detail });
  }

  async function sample(folder: vscode.Uri): Promise<void> {
    const file = vscode.Uri.joinPath(folder, "redline-sample.md");
    const create = new vscode.WorkspaceEdit();
    create.createFile(file, { contents: Buffer.from(SAMPLE), ignoreIfExists: true });
    await vscode.workspace.applyEdit(create);
    await vscode.window.showTextDocument(file);
    const { version } = JSON.parse(await server.run(["read", file.fsPath, "--json"], folder)) as {
      version: string;
    };
    const strings = [
      "--old-string",
      "edit behind your back",
      "--new-string",
      "propose, and you decide",
    ];
    const about = ["--agent", "Sample", "--description", "Press Accept", "--wait-seconds", "0"];
    await server.run(
      ["edit", file.fsPath, "--version", version, ...strings, ...about],
      folder,
      [5],
    );
  }

  return vscode.Disposable.from(
    server.client.onDidChangeState(() => changed.fire()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    vscode.lm.registerMcpServerDefinitionProvider("redline", {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions() {
        const roots = (vscode.workspace.workspaceFolders ?? []).flatMap(({ uri }) => [
          "--root",
          uri.fsPath,
        ]);
        const { command } = server;
        if (!command || !roots.length) return [];
        return [
          new vscode.McpStdioServerDefinition("Redline", command.program, [
            ...command.args,
            ...COPILOT,
            ...roots,
          ]),
        ];
      },
    }),
    vscode.commands.registerCommand("redline.connectAgent", inFolder(connect)),
    vscode.commands.registerCommand("redline.trySample", inFolder(sample)),
  );
}
