import { spawn } from "node:child_process";
import * as fs from "node:fs";
/** @import { Answer, Failure } from "./types.js" */

const BINARY = "__RALPH_LOOP_BINARY__";

/**
 * Gives the binary one event. It never rejects: a binary that fails is reported as its answer.
 * @param {object} payload
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answer>}
 */
export async function callBinary(payload, signal) {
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
    const cause = fs.existsSync(BINARY) ? describe(error) : "it is missing";
    return { systemMessage: `ralph-loop cannot run ${BINARY}: ${cause}. No loop can go on until you run: ralph-loop install --host opencode` };
  }
}

/** @param {unknown} error */
export function describe(error) {
  const failure = /** @type {Failure & { message?: string } | undefined} */ (error);
  return String(failure?.data?.message ?? failure?.message ?? failure?.name ?? error).split("\n")[0];
}
