package state

import (
	"strings"

	"ralph-loop/internal/jsondoc"
)

// spelling is the key under which a file holds a field: the usual one, or else that with _ or - between
// its words. Taking max_iterations for an unknown key would silently run a loop with the default limit.
func spelling(root jsondoc.Value, key string) string {
	if value, err := root.Get(key); value.Exists() || err != nil {
		return key
	}
	for _, member := range root.Members() {
		// A leading _ is how people switch a key off.
		if strings.EqualFold(joined(member.Key), key) && !strings.HasPrefix(member.Key, "_") {
			return member.Key
		}
	}
	return key
}

// joined drops the marks between a key's words.
func joined(key string) string { return strings.ReplaceAll(strings.ReplaceAll(key, "_", ""), "-", "") }
