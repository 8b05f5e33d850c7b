package host

import (
	"maps"
	"slices"
)

// Route is how the worker reached its model, as far as no settings file says so. Its reviewer goes the same way.
type Route struct {
	// Args are the user's for the host, under `run`.
	Args []string
	// Provider and Model are the ones that the host says it used, if it does.
	Provider, Model string
}

// ProviderSettings are those of a project's settings that choose a host's provider and account. A reviewer is
// given these, and none of the others.
type ProviderSettings struct {
	Values map[string]any
	// Files are where they come from.
	Files []string
}

// Pick takes some keys from all the files, laid over each other as a host does that.
func (all Settings) Pick(keys ...string) ProviderSettings {
	picked := ProviderSettings{Values: map[string]any{}}
	for _, file := range slices.Backward(all) {
		for _, key := range keys {
			if value := file.JSON.Get(key); value.Exists() {
				picked.Values[key] = LaidOver(value.Value(), picked.Values[key])
				picked.Files = Including(picked.Files, file.Path)
			}
		}
	}
	return picked
}

// LaidOver merges two JSON objects, key by key. Of any other two values the upper one wins.
func LaidOver(upper, lower any) any {
	above, isObject := upper.(map[string]any)
	below, _ := lower.(map[string]any)
	if !isObject || below == nil {
		return upper
	}
	merged := maps.Clone(below)
	for key, value := range above {
		merged[key] = LaidOver(value, below[key])
	}
	return merged
}
