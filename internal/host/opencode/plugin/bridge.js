import { setTimeout as sleep } from "node:timers/promises";
import { callBinary, describe } from "./binary.js";
import { peek } from "./peek.js";
import { Session } from "./session.js";
/** @import { Answer, Client, HostEvent, Message, Part } from "./types.js" */

const TOAST_LINES = 12;
const FIRST_DRAW_MS = 800;
const PASS_TOAST_MS = 5000;
const ENDING_TOAST_MS = 15000;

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
export class Bridge {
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
      model: reply.providerID && `${reply.providerID}/${reply.modelID}`,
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
