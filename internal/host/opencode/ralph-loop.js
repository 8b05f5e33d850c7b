// ralph-loop for OpenCode. OpenCode has no stop hook, so this plugin turns its events into calls of
// the ralph-loop binary, and the answers into prompts and toasts. The binary makes every decision.
// OpenCode calls everything that this file exports, so it exports one function.

import { spawn } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const BINARY = "__RALPH_LOOP_BINARY__";

const COMMANDS = {
  "ralph-loop": "Repeat a task until it is done (--help lists the flags)",
  "cancel-ralph": "Cancel the running loop",
  "loop-plan": "Turn a goal into a prd.json for a loop",
};
// OpenCode runs any !`command` in the text that it pastes into a template. It pastes nothing when the
// template asks only for a word that no text is long enough to have.
const TEMPLATE = "ralph-loop $999999999";
const LONGEST_STATE = 1 << 24;
const MARKS_KEPT = 512;
const TOAST_LINES = 12;
const FIRST_DRAW_MS = 800;
const PASS_TOAST_MS = 5000;
const ENDING_TOAST_MS = 15000;

/**
 * The parts of OpenCode's API that are used here.
 * @typedef {{ name?: string, data?: { message?: string, statusCode?: number } }} Failure
 * @typedef {{ input: number, output: number, reasoning: number, cache: { read: number, write: number } }} Tokens
 * @typedef {{ type: string, text?: string, synthetic?: boolean, ignored?: boolean }} Part
 * @typedef {{ providerID: string, modelID: string, variant?: string }} Model
 * @typedef {{ id: string, role: string, agent?: string, model?: Model, summary?: unknown, finish?: string,
 *   error?: Failure, time: { completed?: number } }} Message
 * @typedef {{ parentID?: string, agent?: string, model?: { providerID: string, id: string, variant?: string } }} SessionInfo
 * @typedef {{ type: string, properties: { sessionID?: string, status?: { type: string }, error?: Failure, reply?: string,
 *   info?: Message & SessionInfo, part?: Part & { tokens?: Tokens, cost?: number } } }} HostEvent
 */
/**
 * @template [T=unknown]
 * @typedef {(request: object) => Promise<{ data?: T, error?: Failure }>} Call
 */
/**
 * @typedef {object} Client
 * @property {{ get: Call<SessionInfo>, message: Call<{ parts: Part[] }>, prompt: Call, promptAsync: Call, abort: Call }} session
 * @property {{ showToast: Call }} tui
 */
/**
 * What the binary prints: a Claude Code hook's answer.
 * @typedef {{ reason?: string, systemMessage?: string, continue?: boolean, stopReason?: string,
 *   hookSpecificOutput?: { additionalContext?: string, permissionDecisionReason?: string } }} Answer
 */

/** What has been seen of one session. */
class Session {
  /** @param {string} id */
  constructor(id) {
    this.id = id;
    this.firstSeen = Date.now();
    /** Changes when the user speaks to an idle session. */
    this.turn = "";
    this.busy = false;
    /** A prompt has arrived, and the session is about to be busy with it. */
    this.prompted = false;
    /** A turn has ended, and no other is on its way. */
    this.rested = false;
    /** The binary is judging a pass, which takes as long as the checks do. */
    this.judging = false;
    /** A loop has been seen at work in this turn. */
    this.looping = false;
    this.continued = false;
    this.opened = false;
    /** Set by a cancel, so that a pass which was already on its way is dropped. */
    this.cancelled = false;
    /** The text of our own prompt, from sending it until the session is busy with it. */
    this.sending = "";
    /** @type {Message | undefined} The agent's latest message since the session was last idle. */
    this.reply = undefined;
    this.summarised = false;
    /** @type {{ error: string, status?: number } | undefined} What went wrong in the latest step. */
    this.failure = undefined;
    /** The version of an inactive state file that the binary has heard this user speak after. */
    this.heard = "";
    /** @type {Promise<Session> | undefined} */
    this.root = undefined;
    /** @type {Set<string>} Subagents at work in the background. */
    this.background = new Set();
    /** Running totals, subagents included: time, tokens, cache reads, cost and tool calls. */
    this.marks = [[0, 0, 0, 0, 0]];
  }

  /** @param {number[]} used tokens, cache reads, cost and tool calls */
  spend(...used) {
    const totals = this.marks[this.marks.length - 1].slice(1);
    this.marks.push([Date.now(), ...totals.map((total, i) => total + (used[i] || 0))]);
    if (this.marks.length > MARKS_KEPT) this.marks.shift();
  }
}

/**
 * Looks at the state files from a folder up to its work tree's root, and returns the first that is
 * active, or else the nearest. One that is not plainly inactive is left for the binary to judge.
 * @param {string} folder
 * @returns {{ active: boolean, paused?: boolean, version?: string, owner?: string }}
 */
function peek(folder) {
  /** @type {ReturnType<typeof peek> | undefined} */
  let nearest;
  for (;;) {
    const file = join(folder, ".loophaus", "state.json");
    if (existsSync(file)) {
      let text = "";
      try {
        const stat = statSync(file);
        if (stat.isFile() && stat.size < LONGEST_STATE) text = readFileSync(file, "utf8");
        const { active, sessionId, ralphLoop } = JSON.parse(text);
        if (active !== false) return { active: true, owner: sessionId };
        nearest ??= { active, paused: ralphLoop?.status === "paused", version: `${stat.mtimeMs} ${stat.size}`, owner: sessionId };
      } catch {
        // The binary reads comments and other encodings, and names what it cannot read.
        return { active: true, owner: /"sessionId"\s*:\s*"([^"]*)"/.exec(text)?.[1] };
      }
    }
    if (existsSync(join(folder, ".git")) || dirname(folder) === folder) return nearest ?? { active: false };
    folder = dirname(folder);
  }
}

/**
 * Gives the binary one event. It never rejects: a binary that fails is reported as its answer.
 * @param {object} payload
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answer>}
 */
async function callBinary(payload, signal) {
  try {
    const output = await new Promise((resolve, reject) => {
      const child = spawn(BINARY, ["hook", "--host", "opencode"], { stdio: ["pipe", "pipe", "ignore"], windowsHide: true, signal });
      let text = "";
      child.on("error", reject);
      child.on("close", (status, killer) => (status === 0 ? resolve(text) : reject(new Error(`it ended with ${killer ?? status}`))));
      child.stdout.setEncoding("utf8").on("data", (chunk) => (text += chunk));
      child.stdin.on("error", () => {}).end(JSON.stringify(payload));
    });
    return JSON.parse(output.trim() || "{}") ?? {};
  } catch (error) {
    if (signal?.aborted) return {};
    const cause = existsSync(BINARY) ? describe(error) : "it is missing";
    return { systemMessage: `ralph-loop cannot run ${BINARY}: ${cause}. No loop can go on until you run: ralph-loop install --host opencode` };
  }
}

/** @param {unknown} error */
function describe(error) {
  const failure = /** @type {Failure & { message?: string } | undefined} */ (error);
  return String(failure?.data?.message ?? failure?.message ?? failure?.name ?? error).split("\n")[0];
}

/** Whether this process is `opencode run`, which exits at the first idle. */
function exitsAtIdle() {
  const words = process.argv.slice(2);
  return words.find((word, i) => !word.startsWith("-") && words[i - 1] !== "--log-level") === "run";
}

/** @param {Message | undefined} message */
function isFinished(message) {
  return Boolean(message?.time.completed && !message.error && ["stop", "length"].includes(message.finish ?? ""));
}

/** Carries events and answers between the binary and one OpenCode project. */
class Bridge {
  /**
   * @param {Client} client
   * @param {string} directory
   */
  constructor(client, directory) {
    this.client = client;
    this.directory = directory;
    this.oneShot = exitsAtIdle();
    /** Tells the binary when the running totals have started again from zero. */
    this.epoch = `${process.pid}-${Date.now()}`;
    /** @type {Map<string, Session>} */
    this.sessions = new Map();
    /** @type {Set<Promise<unknown>>} */
    this.pending = new Set();
    this.closing = new AbortController();
  }

  /** @param {string} id */
  session(id) {
    const session = this.sessions.get(id) ?? new Session(id);
    this.sessions.set(id, session);
    return session;
  }

  /**
   * Finds the conversation that a session belongs to: itself, unless it is a child.
   * @param {Session} session
   * @returns {Promise<Session>}
   */
  rootOf(session) {
    session.root ??= this.client.session.get({ path: { id: session.id } }).then(
      ({ data }) => (data?.parentID ? this.rootOf(this.session(data.parentID)) : session),
      () => session,
    );
    return session.root;
  }

  /**
   * @param {Session} session
   * @param {string} event
   * @param {object} [fields]
   * @param {AbortSignal} [signal]
   */
  ask(session, event, fields, signal) {
    const usage = { epoch: this.epoch, marks: session.marks };
    const common = { session_id: session.id, session_began: session.firstSeen, prompt_id: session.turn, cwd: this.directory };
    return callBinary({ hook_event_name: event, ...common, one_shot: this.oneShot, usage, ...fields }, signal);
  }

  /**
   * Sends a prompt with the agent, model and variant that the user last chose, or they would reset.
   * @param {Session} session
   * @param {Part} part
   * @param {boolean} noReply
   */
  async send(session, part, noReply) {
    const path = { id: session.id };
    const { agent, model } = (await this.client.session.get({ path })).data ?? {};
    const body = {
      agent,
      model: model && { providerID: model.providerID, modelID: model.id },
      variant: model?.variant === "default" ? undefined : model?.variant,
      parts: [part],
      noReply,
    };
    // A busy session would take even a hidden message as one to answer.
    if (part.ignored && (session.busy || session.prompted || session.sending)) return;
    const { error } = await this.client.session[noReply ? "prompt" : "promptAsync"]({ path, body });
    if (error) throw new Error(describe(error));
  }

  /**
   * @param {string | undefined} message
   * @param {number} duration
   */
  async toast(message, duration) {
    if (!message) return;
    if (this.oneShot) return void process.stderr.write(`${message}\n`);
    const lines = message.split("\n");
    if (lines.length > TOAST_LINES) message = [...lines.slice(0, TOAST_LINES - 1), "…"].join("\n");
    await this.client.tui.showToast({ body: { message, variant: "info", duration } }).catch(() => {});
  }

  /**
   * Shows a notice, and leaves it in the conversation, hidden from the model, since a toast is gone by
   * morning.
   * @param {Session} session
   * @param {string | undefined} text
   */
  async announce(session, text) {
    if (!text) return;
    await this.toast(text, ENDING_TOAST_MS);
    await this.send(session, { type: "text", text, ignored: true }, true).catch(() => {});
  }

  /**
   * @param {{ command: string, sessionID: string, arguments: string }} typed
   * @param {Part[]} parts the prompt that OpenCode is about to send
   */
  async command(typed, parts) {
    const session = this.session(typed.sessionID);
    // The terminal UI draws a new session over a toast that is already up, and over those that replace it.
    if (!this.oneShot && !session.turn) await sleep(Math.max(session.firstSeen + FIRST_DRAW_MS - Date.now(), 0));
    const before = peek(this.directory);
    if (!session.busy && !session.judging) session.turn = `${Date.now()}`;
    const answer = await this.ask(session, "UserPromptExpansion", { command_name: typed.command, command_args: typed.arguments });
    const text = answer.hookSpecificOutput?.additionalContext;
    if (text) {
      parts.splice(0, parts.length, { type: "text", text }, ...parts.filter((part) => part.type !== "text"));
      if (answer.systemMessage) parts.push({ type: "text", text: answer.systemMessage, ignored: true });
      Object.assign(session, { sending: text, opened: true, looping: typed.command === "ralph-loop" || session.looping });
      return this.toast(answer.systemMessage, PASS_TOAST_MS);
    }
    const owner = before.active ? this.sessions.get(before.owner || session.id) : undefined;
    if (owner && typed.command === "cancel-ralph" && !peek(this.directory).active) {
      Object.assign(owner, { cancelled: owner.judging || Boolean(owner.sending), looping: false });
      await this.abort(owner);
    }
    const notice = answer.stopReason ?? answer.systemMessage;
    await this.announce(session, notice);
    // `opencode run` has nothing left to do, and would follow the notice with "Unexpected server error".
    if (this.oneShot) process.exit(1);
    // Throwing is the only way to keep a command from the model.
    throw new Error(notice ?? "ralph-loop had nothing to send");
  }

  /** @param {Session} session */
  async abort(session) {
    await this.client.session.abort({ path: { id: session.id } }).catch(() => {});
  }

  /**
   * @param {Session} session
   * @param {Part[]} parts
   */
  async prompt(session, parts) {
    if (parts.some((part) => !part.ignored)) Object.assign(session, { prompted: true, rested: false });
    // A background subagent's result names it, even if it failed before it was ever busy.
    for (const id of session.background) if (parts.some((part) => part.synthetic && part.text?.includes(id))) session.background.delete(id);
    const typed = parts.filter((part) => !part.synthetic && !part.ignored);
    if (typed.length === 0 || (session.sending && typed.some((part) => part.text === session.sending))) return;
    if (!session.busy && !session.judging && !session.sending) {
      Object.assign(session, { turn: `${Date.now()}`, looping: false, continued: false });
    }
    const { active, paused, version, owner } = peek(this.directory);
    const opens = !session.opened && (active || paused);
    const unheard = version && version !== session.heard && (!owner || owner === session.id);
    session.opened = true;
    if (!(active || opens || unheard) || (await this.rootOf(session)) !== session) return;
    const opening = opens ? await this.ask(session, "SessionStart", { source: "resume" }) : {};
    const answer = await this.ask(session, "UserPromptSubmit");
    const after = peek(this.directory);
    session.heard = after.version ?? "";
    session.looping ||= after.active;
    await this.toast(answer.systemMessage ?? opening.systemMessage, ENDING_TOAST_MS);
  }

  /**
   * @param {Session} session
   * @param {string} tool
   * @param {{ command?: unknown } | undefined} args
   */
  async tool(session, tool, args) {
    const root = await this.rootOf(session);
    if (process.env.RALPH_LOOP_RUN || peek(this.directory).active) {
      const answer = await this.ask(root, "PreToolUse", { tool_name: tool, tool_input: { command: args?.command } });
      const refusal = answer.hookSpecificOutput?.permissionDecisionReason;
      await this.toast(answer.systemMessage, PASS_TOAST_MS);
      if (refusal) throw new Error(refusal);
    }
    root.spend(0, 0, 0, 1);
  }

  /**
   * Returns the prompt of the pass under way, if this session has one.
   * @param {Session} session
   */
  async recall(session) {
    if (!peek(this.directory).active || (await this.rootOf(session)) !== session) return undefined;
    return (await this.ask(session, "SessionStart", { source: "compact" })).hookSpecificOutput?.additionalContext;
  }

  /**
   * After a compaction of its own, OpenCode tells the agent to go on. In mid-pass the task is put back
   * first. After a pass's last message, that turn would bury the message, promise and all.
   * @param {Session} session
   * @param {{ enabled: boolean }} goOn
   */
  async compacted(session, goOn) {
    const text = await this.recall(session);
    if (!text) return;
    if (isFinished(session.reply)) goOn.enabled = false;
    else await this.send(session, { type: "text", text, synthetic: true }, true).catch(() => {});
  }

  /** @param {HostEvent} event */
  observe({ type, properties: { sessionID, status, error, reply, info, part } }) {
    if (!sessionID) return;
    const session = this.session(sessionID);
    if (type === "session.deleted") {
      this.track(this.close(session).finally(() => this.sessions.delete(sessionID)));
    } else if (type === "message.updated" && info?.role === "assistant" && session.busy) {
      session.summarised = Boolean(info.summary);
      if (!info.summary && info.id >= (session.reply?.id ?? "")) session.reply = info;
    } else if (type === "message.part.updated" && part?.type === "step-finish" && part.tokens) {
      const { input, output, reasoning, cache } = part.tokens;
      void this.rootOf(session).then((root) => root.spend(input + output + reasoning + cache.write, cache.read, part.cost ?? 0));
    } else if (type === "permission.replied" && reply === "reject") {
      session.failure = { error: "PermissionRejected" };
    } else if (type === "session.error") {
      session.failure = { error: error?.name ?? "UnknownError", status: error?.data?.statusCode };
      if (session.sending && !session.busy) this.track(this.unsent(session, error));
    } else if (type === "session.status" && status?.type !== "idle") {
      if (session.cancelled && session.sending) this.track(this.abort(session));
      Object.assign(session, { busy: true, prompted: false, sending: "", failure: undefined, cancelled: session.cancelled && session.judging });
    } else if (type === "session.status" && session.busy) {
      // Esc and errors give a second idle, and so does an abort with nothing to abort.
      const ended = { reply: session.reply, failure: session.failure, summarised: session.summarised };
      Object.assign(session, { busy: false, prompted: false, rested: true, reply: undefined, failure: undefined, summarised: false });
      if (!session.judging) this.track(this.idle(session, ended));
    }
  }

  /**
   * @param {Session} session
   * @param {Pick<Session, "reply" | "failure" | "summarised">} ended
   */
  async idle(session, { reply, failure, summarised }) {
    if (this.closing.signal.aborted || (!session.looping && !peek(this.directory).active)) return;
    /** @type {Answer} */
    let answer;
    session.judging = true;
    try {
      if ((await this.rootOf(session)) !== session) return;
      for (const id of session.background) if (this.session(id).rested) session.background.delete(id);
      if (reply && isFinished(reply) && !failure) {
        answer = await this.judge(session, reply);
      } else if (summarised && !failure) {
        // A /compact ends the turn that it is typed into, so a pass that it cut short is taken up again.
        answer = { reason: reply || session.continued ? await this.recall(session) : undefined };
      } else {
        session.background.clear();
        answer = await this.ask(session, "StopFailure", failure ?? { error: reply?.error?.name, finish: reply?.finish });
      }
    } finally {
      session.judging = false;
    }
    if (session.cancelled || this.closing.signal.aborted) return void (session.cancelled = false);
    session.looping = session.continued = Boolean(answer.reason);
    // A subagent can wake the session at any moment, so a wait leaves no message in its way.
    if (!answer.reason && session.background.size > 0) return this.toast(answer.systemMessage, ENDING_TOAST_MS);
    if (!answer.reason) return this.announce(session, answer.systemMessage);
    session.sending = answer.reason;
    await this.toast(answer.systemMessage, PASS_TOAST_MS);
    await this.send(session, { type: "text", text: answer.reason }, false).catch((error) => this.unsent(session, error));
  }

  /**
   * @param {Session} session
   * @param {Message} reply
   */
  async judge(session, reply) {
    const { data } = await this.client.session.message({ path: { id: session.id, messageID: reply.id } }).catch(() => ({ data: undefined }));
    if (!data) return this.ask(session, "StopFailure", { error: "ReplyUnread" });
    const texts = data.parts.filter((part) => part.type === "text" && !part.synthetic && !part.ignored);
    const fields = {
      last_assistant_message: texts.map((part) => part.text).join("\n\n"),
      stop_hook_active: session.continued,
      subagents: session.background.size,
    };
    // Under `opencode run`, closing follows the stop at once and must wait for it.
    return this.ask(session, "Stop", fields, this.oneShot ? undefined : this.closing.signal);
  }

  /**
   * @param {Session} session
   * @param {unknown} error
   */
  async unsent(session, error) {
    Object.assign(session, { sending: "", prompted: false, cancelled: false, looping: false, continued: false });
    const answer = await this.ask(session, "StopFailure", { error: "PromptUnsent", error_details: describe(error) });
    await this.announce(session, answer.systemMessage);
  }

  /** @param {Session} session */
  async close(session) {
    const { active, owner } = peek(this.directory);
    if (active && owner === session.id) await this.ask(session, "SessionEnd");
  }

  /** @param {Promise<unknown>} work goes on while OpenCode does, and is waited for when it closes */
  track(work) {
    const tracked = work.catch((error) => this.toast(`ralph-loop's plugin failed: ${describe(error)}`, ENDING_TOAST_MS));
    this.pending.add(tracked);
    void tracked.then(() => this.pending.delete(tracked));
  }

  async dispose() {
    if (!this.oneShot) this.closing.abort();
    await Promise.all(this.pending);
    const owner = this.sessions.get(peek(this.directory).owner ?? "");
    if (owner?.turn) await this.close(owner);
  }
}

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
