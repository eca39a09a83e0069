// Finds a Python that the bundled server can run on.
import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";

export const run = promisify(execFile);

/** The program and the arguments that run `redline`. */
export interface Command {
  program: string;
  args: string[];
  cwd: string;
}

/** Tries `redline.python` if it is set, and otherwise each Python on PATH, in order. */
export async function findCommand(bundle: string, log: vscode.LogOutputChannel): Promise<Command> {
  // -I ignores PYTHON* variables, the user's packages and the working directory; -S the system's.
  const args = ["-I", "-S", path.join(bundle, "launch.py")];
  const chosen = vscode.workspace
    .getConfiguration("redline")
    .inspect<string>("python")?.globalValue;
  for (const candidate of chosen ? [chosen] : onPath()) {
    try {
      const { stdout } = await run(candidate, [...args, "--probe"], {
        cwd: bundle,
        timeout: 10_000,
      });
      if (path.isAbsolute(stdout)) {
        log.info(`Using ${stdout}, found as ${candidate}`);
        return { program: stdout, args, cwd: bundle };
      }
    } catch (error) {
      log.info(`Not using ${candidate}: ${String(error)}`);
    }
  }
  const versions = readFileSync(path.join(bundle, "pythons.txt"), "utf8");
  throw new Error(
    `Redline needs Python ${versions}, and ${chosen ? `${chosen} is not one` : "none is on PATH"}. ` +
      "Install one from python.org or your package manager, or set redline.python to its path.",
  );
}

function onPath(): string[] {
  const workspace = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
  const all = (process.env.PATH ?? "").split(path.delimiter).filter((dir) => path.isAbsolute(dir));
  // A workspace's own programs are not run, unless the workspace is so wide that it holds them all.
  const wide = (folder: string) => !path.relative(folder, homedir()).startsWith("..");
  const folders = all.filter((dir) =>
    workspace.every((folder) => wide(folder) || !(dir + path.sep).startsWith(folder + path.sep)),
  );
  const minors = [11, 12, 13, 14, 15].map((minor) => `python3.${minor}`);
  const names =
    process.platform === "win32" ? ["python.exe", "py.exe"] : ["python3", ...minors, "python"];
  return folders
    .flatMap((dir) => names.map((name) => path.join(dir, name)))
    .filter((file) => existsSync(file));
}
