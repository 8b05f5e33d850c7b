// Loaded into each `opencode run` that `ralph-loop run` starts. It asks the binary about shell calls,
// and adds to the event stream what OpenCode leaves out: retries, a tool's start, the model, and subagents' usage.

import { execFileSync } from "node:child_process";

/**
 * @typedef {{ type: string, properties: { sessionID?: string, status?: { type: string },
 *   info?: { parentID?: string, providerID?: string, modelID?: string, summary?: unknown }, part?: { type: string } } }} HostEvent
 */

/** @param {object} event */
function report(event) {
  process.stdout.write(`${JSON.stringify(event)}\n`);
}

/**
 * @param {object} payload
 * @returns {string | undefined} why the call is refused
 */
function refusal(payload) {
  const answer = execFileSync(process.env.RALPH_LOOP_BIN ?? "ralph-loop", ["hook", "--host", "opencode"], {
    input: JSON.stringify({ hook_event_name: "PreToolUse", ...payload }),
    encoding: "utf8",
    windowsHide: true,
  });
  return JSON.parse(answer.trim() || "{}").hookSpecificOutput?.permissionDecisionReason;
}

/** @param {{ directory: string }} project */
export async function RalphLoopRun({ directory }) {
  const subagents = new Set();
  return {
    /** @type {(input: { sessionID: string, tool: string }, output: { args?: { command?: string } }) => Promise<void>} */
    "tool.execute.before": async ({ sessionID, tool }, { args }) => {
      report({ type: "ralph_tool", tool, input: args });
      const reason = tool === "bash" && refusal({ session_id: sessionID, cwd: directory, tool_name: tool, tool_input: args });
      if (reason) throw new Error(reason);
    },
    /** @param {{ event: HostEvent }} input */
    event: async ({ event }) => {
      const { sessionID, status, info, part } = event.properties;
      if (event.type === "session.created" && info?.parentID) subagents.add(sessionID);
      if (info?.modelID && !info.summary && !subagents.has(sessionID)) report({ type: "ralph_model", model: `${info.providerID}/${info.modelID}` });
      if (status?.type === "retry") report({ ...status, type: "ralph_retry" });
      if (part?.type === "step-finish" && subagents.has(sessionID)) report({ type: "ralph_subagent_step", part });
    },
  };
}
