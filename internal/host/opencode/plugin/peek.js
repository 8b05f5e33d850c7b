import * as fs from "node:fs";
import { dirname, join } from "node:path";

const LONGEST_STATE = 1 << 24;

/**
 * Looks at the state files from a folder up to its work tree's root, and returns the first that is
 * active, or else the nearest. One that is not plainly inactive is left for the binary to judge.
 * @param {string} folder
 * @returns {{ active: boolean, paused?: boolean, version?: string, owner?: string }}
 */
export function peek(folder) {
  /** @type {ReturnType<typeof peek> | undefined} */
  let nearest;
  for (;;) {
    const file = join(folder, ".loophaus", "state.json");
    if (fs.existsSync(file)) {
      let text = "";
      try {
        const stat = fs.statSync(file);
        if (stat.isFile() && stat.size < LONGEST_STATE) text = fs.readFileSync(file, "utf8");
        const { active, sessionId, ralphLoop } = JSON.parse(text);
        if (active !== false) return { active: true, owner: sessionId };
        nearest ??= { active, paused: ralphLoop?.status === "paused", version: `${stat.mtimeMs} ${stat.size}`, owner: sessionId };
      } catch {
        // The binary reads comments and other encodings, and names what it cannot read.
        return { active: true, owner: /"sessionId"\s*:\s*"([^"]*)"/.exec(text)?.[1] };
      }
    }
    if (fs.existsSync(join(folder, ".git")) || dirname(folder) === folder) return nearest ?? { active: false };
    folder = dirname(folder);
  }
}
