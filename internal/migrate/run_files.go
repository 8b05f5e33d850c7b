package migrate

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/disk"
)

// What `run` keeps beside a project's pins, by the endings of the paths.
const (
	runFolder       = ".run"
	optionsFile     = runFolder + "/options.json"
	nextOptionsFile = runFolder + "/next-options.json"
	workLogFile     = runFolder + "/ledger.json"
)

// object is a JSON object, whose keys that we do not name stay as they are.
type object = map[string]any

// objects returns those in a JSON array.
func objects(array any) (list []object) {
	values, _ := array.([]any)
	for _, value := range values {
		if o, ok := value.(object); ok {
			list = append(list, o)
		}
	}
	return list
}

func textOf(value any) string {
	text, _ := value.(string)
	return text
}

func parseObject(text string) (o object) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&o)
	return o
}

// runFile returns one of those files, which is empty if it cannot be read. `run` reports that, where it matters.
func (c *conversion) runFile(ending string) gjson.Result {
	if c.Pins == "" {
		return gjson.Result{}
	}
	data, _ := disk.Read(c.Pins + ending)
	return gjson.ParseBytes(data)
}

// editRunFile changes one that has not been converted yet.
func (c *conversion) editRunFile(ending string, edit func(object)) error {
	stored := c.runFile(ending)
	o := parseObject(stored.Raw)
	if o == nil || stored.Get("format").Int() >= newFormat {
		return nil
	}
	edit(o)
	o["format"] = newFormat
	data, err := json.Marshal(o)
	if err != nil {
		return err
	}
	return disk.Replace(c.Pins+ending, data)
}

// convertRunOptions says whether the run had workers, and whose the kept conversation is. Release 0.1.0 had one host,
// and did not name it again.
func (c *conversion) convertRunOptions() error {
	run := c.runFile(optionsFile)
	c.Owner.Parallel = c.Owner.Runner && run.Get("Loop").Str == c.ID && run.Get("Options.Parallel").Int() > 0
	nameHost := func(remembered object) {
		if options, ok := remembered["Options"].(object); ok && options["ConversationHost"] == nil {
			options["ConversationHost"] = options["Host"]
		}
	}
	return errors.Join(c.editRunFile(optionsFile, nameHost), c.editRunFile(nextOptionsFile, nameHost))
}

// hasAttempts reports whether the loop has parallel work that is not merged yet.
func (c *conversion) hasAttempts() bool {
	log := c.runFile(workLogFile)
	return log.Get("loop").Str == c.ID && log.Get("attempts.#").Int() > 0
}

// convertWorkLog gives parallel work its items' new keys.
func (c *conversion) convertWorkLog() error {
	return c.editRunFile(workLogFile, func(log object) {
		old, _ := log["lessons"].(object)
		for _, lesson := range old {
			if lesson, ok := lesson.(object); ok {
				lesson["forAgent"] = told(lesson["feedback"])
				delete(lesson, "feedback")
			}
		}
		if log["loop"] != c.ID || len(c.renamed) == 0 {
			return
		}
		log["source"] = c.Terms.Queue
		for _, attempt := range append(objects(log["attempts"]), objects(log["shipped"])...) {
			attempt["key"] = c.renamed.key(textOf(attempt["key"]))
		}
		lessons := object{}
		for key, lesson := range old {
			lessons[c.renamed.key(key)] = lesson
		}
		log["lessons"] = lessons
	})
}
