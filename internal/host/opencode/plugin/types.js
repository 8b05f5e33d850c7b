/**
 * The parts of OpenCode's API that are used here.
 * @typedef {{ name?: string, data?: { message?: string, statusCode?: number } }} Failure
 * @typedef {{ input: number, output: number, reasoning: number, cache: { read: number, write: number } }} Tokens
 * @typedef {{ type: string, text?: string, synthetic?: boolean, ignored?: boolean }} Part
 * @typedef {{ providerID: string, modelID: string, variant?: string }} Model
 * @typedef {{ id: string, role: string, agent?: string, model?: Model, summary?: unknown, finish?: string,
 *   providerID?: string, modelID?: string, error?: Failure, time: { completed?: number } }} Message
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

export {};
