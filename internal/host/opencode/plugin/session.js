/** @import { Message } from "./types.js" */

const MARKS_KEPT = 512;

/** What has been seen of one session. */
export class Session {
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
