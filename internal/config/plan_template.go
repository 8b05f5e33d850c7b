package config

import _ "embed" // for the template

//go:embed plan_template.yaml
var planTemplate string

// PlanTemplate returns a commented plan to start from. It loads, and fails no condition, in any folder.
func PlanTemplate() string { return planTemplate }
