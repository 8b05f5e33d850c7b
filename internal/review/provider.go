package review

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/host"
	"ralph-loop/internal/hosts"
)

// ProviderLine stands, among a loop's commands, for the project's settings that a reviewer in a host would be given.
// They can name a command or another server, so they need approval as a command does. With none it is empty.
func ProviderLine(name, root string) string {
	spec, _ := hosts.Named(name)
	if spec.Headless.Provider == nil {
		return ""
	}
	found := spec.Headless.Provider(root, nil)
	if len(found.Files) == 0 {
		return ""
	}
	for i, file := range found.Files {
		if relative, inside := disk.Below(root, file); inside {
			found.Files[i] = filepath.ToSlash(relative)
		}
	}
	hash := sha256.Sum256([]byte(host.ToJSON(found.Values, "")))
	return fmt.Sprintf("%s, with the provider settings in %s (%x)", name, strings.Join(found.Files, " and "), hash[:8])
}
