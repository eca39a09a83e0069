// The commands that review a proposal.
import * as vscode from "vscode";
import type { Amendments } from "./amendments";
import type { Diffs } from "./diffs";
import { withoutIcons } from "./escape";
import type { Navigation } from "./navigation";
import * as protocol from "./protocol";
import { caption, type Review, type Target } from "./review";

type Verdict = "accept" | "reject";
type Scope = "Hunk" | "File" | "Proposal";

const MORE = [
  ["amend", "$(edit) Amend the Proposed Text"],
  ["rejectHunkWithReason", "$(close) Reject Hunk with a Reason..."],
  ["acceptHunkWithNote", "$(check) Accept Hunk with a Note..."],
  ["acceptFile", "$(check) Accept File"],
  ["rejectFile", "$(close) Reject File"],
  ["acceptProposalWithNote", "$(check-all) Accept Proposal with a Note..."],
  ["rejectProposalWithReason", "$(close) Reject Proposal with a Reason..."],
  ["rejectProposal", "$(close) Reject Proposal"],
  ["openChanges", "$(diff-multiple) Open Proposal in the Diff Editor"],
  ["trustAgent", "$(zap) Auto-Accept from This Agent Until I Stop It"],
] as const;

export function registerCommands(
  review: Review,
  navigation: Navigation,
  diffs: Diffs,
  amendments: Amendments,
): vscode.Disposable {
  async function decide(
    verdict: Verdict,
    id: string,
    choice: protocol.Choice = {},
  ): Promise<boolean> {
    if (verdict === "reject")
      return review.execute(protocol.commands.reject, id, choice).then(() => true);
    const accept = async (amended: protocol.Amendment[]) =>
      (
        await review.execute<{ applied: boolean }>(protocol.commands.accept, id, {
          ...choice,
          amendments: amended,
        })
      ).applied;
    return amendments.accepting(id, choice, accept);
  }

  // Keys can come faster than the next hunk does, and each must act on the hunk then shown.
  let turn: Promise<unknown> = Promise.resolve();
  const inTurn = (work: () => Promise<unknown>) => (turn = turn.then(work, work));

  /** With nothing pending on screen, a command shows the next hunk and decides nothing. */
  const about =
    (act: (target: Target, byKeyboard: boolean) => Thenable<unknown> | undefined) =>
    (argument?: unknown) => {
      const work = async () => {
        const target = await navigation.target(argument);
        await (target ? act(target, argument === undefined) : navigation.step(0));
      };
      // A button names its own target, so it need not wait for another file's slow save.
      return argument === undefined ? inTurn(work) : work();
    };

  const decision = (verdict: Verdict, scope: Scope, prompt?: string) =>
    about(async ({ proposal, uri, hunk }, byKeyboard) => {
      const note = prompt && (await vscode.window.showInputBox({ prompt, ignoreFocusOut: true }));
      if (prompt && note === undefined) return;
      const where =
        scope === "Proposal" ? {} : scope === "Hunk" && hunk ? { hunks: [hunk], uri } : { uri };
      if ((await decide(verdict, proposal, { ...where, note })) && byKeyboard)
        await navigation.step(0);
    });

  const everything = (verdict: Verdict) => async () => {
    for (const { id } of review.queue.proposals) await decide(verdict, id);
  };

  const [note, reason] = [
    "A note for the agent",
    "Why not? The agent gets your words as they are.",
  ];
  const handlers: Record<string, (argument?: unknown) => unknown> = {
    acceptHunk: decision("accept", "Hunk"),
    rejectHunk: decision("reject", "Hunk"),
    acceptFile: decision("accept", "File"),
    rejectFile: decision("reject", "File"),
    acceptProposal: decision("accept", "Proposal"),
    rejectProposal: decision("reject", "Proposal"),
    acceptHunkWithNote: decision("accept", "Hunk", note),
    rejectHunkWithReason: decision("reject", "Hunk", reason),
    acceptProposalWithNote: decision("accept", "Proposal", note),
    rejectProposalWithReason: decision("reject", "Proposal", reason),
    acceptEverything: everything("accept"),
    rejectEverything: everything("reject"),
    next: () => inTurn(() => navigation.step(1)),
    previous: () => inTurn(() => navigation.step(-1)),
    reveal: about((target) => navigation.reveal(target)),
    openChanges: about(({ proposal }) => diffs.openChangeSet(proposal)),
    amend: about(({ proposal, uri }) => (uri ? amendments.open({ proposal, uri }) : undefined)),
    trustAgent: about(({ proposal }) => {
      const agent = review.proposal(proposal)?.agent;
      return agent ? review.execute(protocol.commands.trust, agent, true) : undefined;
    }),
    stopAutoAccept: async () => {
      const { trusted } = review.queue;
      for (const agent of trusted) await review.execute(protocol.commands.trust, agent, false);
      if (!trusted.length)
        await vscode.commands.executeCommand("workbench.action.openSettings", "redline.autoAccept");
    },
    more: async (argument) => {
      const proposal = review.proposal((argument as Target).proposal);
      const items = MORE.map(([command, label]) => ({ command, label }));
      const chosen = await vscode.window.showQuickPick(items, {
        title: proposal && withoutIcons(caption(proposal)),
      });
      if (chosen) await handlers[chosen.command]?.(argument);
    },
  };
  return vscode.Disposable.from(
    ...Object.entries(handlers).map(([name, handler]) =>
      vscode.commands.registerCommand(`redline.${name}`, handler),
    ),
  );
}
