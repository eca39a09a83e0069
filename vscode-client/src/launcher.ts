// Gives agents a `redline` command at a path that stays the same when the extension is upgraded.
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import type * as vscode from "vscode";
import type { Command } from "./python";

const home = path.resolve(process.env.REDLINE_HOME || path.join(homedir(), ".redline"));
const folder = path.join(home, "bin");
const onWindows = process.platform === "win32";

export const launcher = path.join(folder, onWindows ? "redline.cmd" : "redline");

export function installLauncher(context: vscode.ExtensionContext, command: Command): void {
  const words = [command.program, ...command.args];
  const script = onWindows
    ? `@setlocal\r\n@set "REDLINE_COMMAND=%~f0"\r\n@${words.map(forCmd).join(" ")} %*\r\n`
    : `#!/bin/sh\nREDLINE_COMMAND=${forSh(launcher)} exec ${words.map(forSh).join(" ")} "$@"\n`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // An agent may start it at this moment, so it is replaced whole.
  writeFileSync(`${launcher}.${process.pid}`, script, { mode: 0o700 });
  renameSync(`${launcher}.${process.pid}`, launcher);
  const terminal = context.environmentVariableCollection;
  terminal.description = "Puts the `redline` command on PATH";
  terminal.prepend("PATH", folder + path.delimiter, {
    applyAtProcessCreation: true,
    applyAtShellIntegration: true, // A login shell's profile may set PATH afresh.
  });
}

const forSh = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;
const forCmd = (word: string) => `"${word.replaceAll("%", "%%")}"`;
