// Package kilo is all that we know of Kilo CLI, a fork of OpenCode.
package kilo

import (
	"os"
	"path/filepath"
	"runtime"

	"ralph-loop/internal/host"
	"ralph-loop/internal/host/opencode"
)

// Spec is Kilo CLI's row in the table of hosts.
func Spec() host.Spec {
	return (&opencode.Fork{
		Name: "kilo", Title: "Kilo CLI", Prefix: "KILO", Tried: "7.7.7",
		OtherFile: "opencode", OtherFolder: "kilocode", Servers: extensionServers,
	}).Spec()
}

// extensionServers is where Kilo's extension for VS Code keeps its MCP servers, which the CLI starts too.
func extensionServers(home string) string {
	dir := filepath.Join(home, ".config")
	if runtime.GOOS != "linux" {
		dir, _ = os.UserConfigDir()
	}
	return filepath.Join(dir, "Code", "User", "globalStorage", "kilocode.kilo-code", "settings", "mcp_settings.json")
}
