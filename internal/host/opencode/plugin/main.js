// ralph-loop for OpenCode. OpenCode has no stop hook, so this plugin turns its events into calls of
// the ralph-loop binary, and the answers into prompts and toasts. The binary makes every decision.
// OpenCode calls everything that this file exports, so it exports one function.

import { Bridge } from "./bridge.js";
/** @import { Client, HostEvent, Part } from "./types.js" */

const COMMANDS = {
  "ralph-loop": "Repeat a task until it is done (--help lists the flags)",
  "cancel-ralph": "Cancel the running loop",
  "loop-plan": "Turn a goal or a document into a prd.json for a loop",
};
// OpenCode runs any !`command` in the text that it pastes into a template. It pastes nothing when the
// template asks only for a word that no text is long enough to have.
const TEMPLATE = "ralph-loop $999999999";

/** @param {{ client: Client, directory: string }} project */
export async function RalphLoop({ client, directory }) {
  // Installed for the user and for the project, this file is loaded twice, with the same client.
  const loaded = Symbol.for("ralph-loop");
  if (loaded in client) return {};
  Object.assign(client, { [loaded]: true });
  const bridge = new Bridge(client, directory);

  return {
    /** @param {{ command?: Record<string, object> }} config */
    async config(config) {
      config.command ??= {};
      for (const [name, description] of Object.entries(COMMANDS)) config.command[name] = { description, template: TEMPLATE };
    },
    /** @type {(typed: Parameters<Bridge["command"]>[0], output: { parts: Part[] }) => Promise<void>} */
    "command.execute.before": async (typed, { parts }) => {
      if (Object.hasOwn(COMMANDS, typed.command)) await bridge.command(typed, parts);
    },
    /** @type {(input: { sessionID: string }, output: { parts: Part[] }) => Promise<void>} */
    "chat.message": ({ sessionID }, { parts }) => bridge.prompt(bridge.session(sessionID), parts),
    /** @type {(input: { sessionID: string, tool: string }, output: { args?: { command?: unknown } }) => Promise<void>} */
    "tool.execute.before": ({ sessionID, tool }, { args }) => bridge.tool(bridge.session(sessionID), tool, args),
    /** @type {(input: { sessionID: string }, output?: { metadata?: { background?: boolean, sessionId?: string } }) => Promise<void>} */
    "tool.execute.after": async ({ sessionID }, output) => {
      const { background, sessionId } = output?.metadata ?? {};
      if (background && sessionId) bridge.session(sessionID).background.add(sessionId);
    },
    /** @type {(input: { sessionID?: string }, output: { env: Record<string, string> }) => Promise<void>} */
    "shell.env": async ({ sessionID }, { env }) => {
      if (!sessionID) return;
      env.RALPH_LOOP_HOST = "opencode";
      env.RALPH_LOOP_SESSION = (await bridge.rootOf(bridge.session(sessionID))).id;
    },
    /** @type {(input: { sessionID: string }, output: { enabled: boolean }) => Promise<void>} */
    "experimental.compaction.autocontinue": ({ sessionID }, goOn) => bridge.compacted(bridge.session(sessionID), goOn),
    /** @param {{ event: HostEvent }} input */
    event: async ({ event }) => bridge.observe(event),
    dispose: () => bridge.dispose(),
  };
}
