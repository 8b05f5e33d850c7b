package loopplan

import _ "embed" // for the template

//go:embed template.yaml
var template string

// Template returns a commented plan to start from. It loads, and fails no condition, in any folder.
func Template() string { return template }
