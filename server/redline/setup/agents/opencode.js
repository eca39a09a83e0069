// Written by `redline setup opencode` for this machine. Do not edit or commit it.
import { execFile } from "node:child_process";

const options = OPTIONS;
const PAGE_LINES = 1900; // opencode cuts a result at 2,000 lines.

/** The reason to deny a call, or nothing, which is also the answer if the hook fails. */
function ask(event) {
  return new Promise((resolve) => {
    const [program, ...args] = options.hook;
    const child = execFile(program, args, (error, reason) => resolve(error ? "" : reason.trim()));
    child.stdin?.on("error", () => {}).end(JSON.stringify(event));
  }).catch(() => "");
}

export const Redline = async ({ directory }) => ({
  async config(config) {
    const server = { type: "local", command: options.server, timeout: options.timeout };
    config.mcp = { ...config.mcp, redline: server };
    // The last rule that matches decides, so these go after the user's.
    const permission = { ...config.permission };
    if (options.strict) delete permission.edit;
    permission["redline_*"] ??= "allow";
    config.permission = options.strict ? { ...permission, edit: "deny" } : permission;
  },

  async "tool.execute.before"({ tool }, { args }) {
    if (tool === "redline_read") args.limit = Math.min(args.limit ?? PAGE_LINES, PAGE_LINES);
    if (!options.editTools.includes(tool)) return;
    const reason = await ask({ tool_name: tool, tool_input: args, cwd: directory });
    if (reason) throw new Error(reason);
  },
});
