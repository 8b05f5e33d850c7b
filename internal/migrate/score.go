package migrate

import (
	"cmp"
	"path/filepath"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/loop"
)

// convertScore lets a score command that fails while it counts, as a linter does, go on scoring. Release 0.1.0 took
// any failing command's number. Now it must be in the words of the first, which only the log has kept.
func (c *conversion) convertScore() error {
	scores := &c.Progress.Scores
	for _, check := range c.Progress.Checks {
		tookFailure := check.Role == loop.RoleScore && check.Result == loop.Passed && check.Exit != 0
		if !tookFailure || check.Line != "" || scores.Failing.Number != "" {
			continue
		}
		scores.Failing = loop.Reading{Number: cmp.Or(scores.Baseline, scores.Best), Exit: check.Exit}
		if !filepath.IsLocal(check.Log) {
			continue
		}
		log, _ := disk.Read(filepath.Join(c.Root, check.Log))
		for line := range strings.Lines(string(log)) {
			if strings.Contains(strings.ReplaceAll(line, ",", ""), check.Number) {
				scores.Failing.Line = strings.TrimSpace(line)
			}
		}
	}
	return nil
}
