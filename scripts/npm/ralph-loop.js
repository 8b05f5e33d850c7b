#!/usr/bin/env node
// Runs this system's binary from the package. `ralph-loop install` copies that binary to a stable
// place, so hooks never come through here.

import { spawn } from "node:child_process";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";

const windows = process.platform === "win32";
const target = `${windows ? "windows" : process.platform}-${process.arch === "x64" ? "amd64" : process.arch}`;
const binary = fileURLToPath(new URL(`${target}/ralph-loop${windows ? ".exe" : ""}`, import.meta.url));
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });

// The terminal sends Ctrl-C to the binary too, and a second one would cut its clean-up short.
process.on("SIGINT", () => process.stdin.isTTY || child.kill("SIGINT"));
process.on("SIGTERM", () => child.kill("SIGTERM"));
process.on("SIGHUP", () => child.kill("SIGHUP"));

child.on("error", (error) => {
  process.stderr.write(
    `ralph-loop: this package has no working binary for ${target}: ${error.message}\n` +
      "Install the package again, or build from source with: go run ./cmd/ralph-loop install\n",
  );
  process.exitCode = 1;
});
child.on("exit", (status, signal) => {
  process.exitCode = status ?? 1;
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
