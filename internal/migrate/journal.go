package migrate

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/jsondoc"
	"ralph-loop/internal/loop"
)

// convertJournal gives the loop's passes their commits and their items' new names, and marks those taken back.
// Earlier loops are only ever shown, with the items that they had.
func (c *conversion) convertJournal() error {
	if len(c.renamed)+len(c.heads) == 0 {
		return nil
	}
	path := filepath.Join(c.Folder, loopsFolder, c.ID, "journal.jsonl")
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || !disk.Within(disk.RealPath(c.Folder), disk.RealPath(path)) {
		// A link that came with the folder is never followed.
		return nil
	}
	journal, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var converted []byte
	for line := range bytes.Lines(journal) {
		// An item's new name may be another's old one, so each record says whether it has been converted.
		var record struct {
			Format int `json:"format"`
			loop.Record
		}
		if json.Unmarshal(line, &record) == nil && record.Format < newFormat {
			record.Format = newFormat
			record.Rejected = record.Rejected || c.rejected[record.Pass]
			if record.HeadAfter == "" {
				record.HeadBefore = c.heads[record.Pass]
			}
			c.renamed.inRecord(&record.Record)
			if line, err = jsondoc.Encode(record, ""); err != nil {
				return err
			}
			line = append(line, '\n')
		}
		converted = append(converted, line...)
	}
	return disk.Replace(path, converted)
}
