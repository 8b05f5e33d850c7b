package migrate

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/git"
	"ralph-loop/internal/loop"
	"ralph-loop/internal/queue"
	"ralph-loop/internal/text"
)

// Manifests converts, in place, those manifests of shards' bundles that have format 1. Their commits are in the
// repository at root. They go together, since one item's boxes may have been shared among them.
func Manifests(root string, manifests []string) error {
	parsed := map[int]object{}
	var everyBox []object
	for i, manifest := range manifests {
		stored, shard := gjson.Parse(manifest), parseObject(manifest)
		if stored.Get("format").Int() != 1 || shard == nil {
			continue
		}
		parsed[i], shard["format"] = shard, newFormat
		if filepath.IsLocal(stored.Get("source.file").Str) && !stored.Get("source.structured").Bool() {
			everyBox = append(everyBox, shard)
		}
	}
	if len(everyBox) > 0 {
		regroupResults(root, everyBox)
	}
	for i, shard := range parsed {
		data, err := json.Marshal(shard)
		if err != nil {
			return err
		}
		manifests[i] = string(data)
	}
	return nil
}

// regroupResults makes the results of release 0.1.0's shards those of today's items. A result that it cannot place
// is not merged, and is kept on a branch.
func regroupResults(root string, shards []object) {
	source := sourceOf(root, shards[0])
	now, err := queue.Source{QueueSource: source, Root: root, Underway: true}.Load()
	if err != nil {
		// The merge reports it.
		return
	}
	var results []object
	for _, shard := range shards {
		results = append(results, objects(shard["attempts"])...)
		if source.Inline != "" {
			shard["source"] = source
		}
	}
	places, byItem := placesOf(itemsOf(results), now), map[int][]object{}
	// The work on a box that is no item now, such as a criterion, goes with that of a neighbour.
	neighbour, unplaced := -1, []object(nil)
	for _, result := range results {
		p, placed := places[textOf(result["key"])]
		switch {
		case placed && isDone(result):
			neighbour = p.item
			byItem[neighbour], unplaced = slices.Concat(byItem[neighbour], unplaced, []object{result}), nil
		case placed:
			result["key"], result["marked"], result["reply"] = now.Items[p.item].Key, nil, nil
		case isDone(result) && neighbour >= 0:
			byItem[neighbour] = append(byItem[neighbour], result)
		case isDone(result):
			unplaced = append(unplaced, result)
		}
	}
	for i, parts := range byItem {
		join(git.In(root), now.Items[i], parts, places)
	}
	for _, shard := range shards {
		shard["attempts"] = slices.DeleteFunc(objects(shard["attempts"]), func(o object) bool { return len(o) == 0 })
	}
}

// sourceOf returns a shard's list. Of Markdown with no boxes it makes a copy, with an item for each bullet.
func sourceOf(root string, shard object) loop.QueueSource {
	stored, _ := shard["source"].(object)
	source := loop.QueueSource{File: textOf(stored["file"])}
	content, _ := disk.ReadText(disk.Resolve(root, source.File))
	var bullets []string
	for line := range text.Lines(content) {
		if title, isBullet := text.CutBullet(line.Text); isBullet && title != "" {
			bullets = append(bullets, title)
		}
	}
	if !isBoxless(source.File, content) || len(bullets) == 0 {
		return source
	}
	inline, _ := json.Marshal(bullets)
	return loop.QueueSource{Inline: string(inline)}
}

// itemsOf returns the items that some results are for, in the order of their list.
func itemsOf(results []object) (items []loop.ItemState) {
	for _, result := range results {
		key, id := textOf(result["key"]), textOf(result["id"])
		if !slices.ContainsFunc(items, func(item loop.ItemState) bool { return item.Key == key }) {
			title := strings.TrimPrefix(textOf(result["subject"]), id+" - ")
			items = append(items, loop.ItemState{Key: key, ID: id, Title: title})
		}
	}
	position := func(item loop.ItemState) int {
		n, _ := strconv.Atoi(strings.TrimPrefix(item.ID, "#"))
		return n
	}
	slices.SortStableFunc(items, func(a, b loop.ItemState) int { return cmp.Compare(position(a), position(b)) })
	return items
}

// isDone reports whether a result finished its box. A bundle is not trusted, so its commits must be hashes.
func isDone(result object) bool {
	isHash := func(id string) bool { return len(id) >= 40 && strings.Trim(id, "0123456789abcdef") == "" }
	reply, _ := result["reply"].(object)
	reported, _ := reply["Done"].([]any)
	isOwn := func(id any) bool {
		return strings.TrimPrefix(textOf(id), "#") == strings.TrimPrefix(textOf(result["id"]), "#")
	}
	return result["stage"] == "finished" && (result["marked"] == true || slices.ContainsFunc(reported, isOwn)) &&
		isHash(textOf(result["base"])) && isHash(textOf(result["tip"]))
}

// join makes one result for an item from those of its boxes, and empties the others. If a box is missing, it is
// a result with some steps done, which an agent carries on from.
func join(repo git.Command, item loop.Item, parts []object, places map[string]place) {
	steps, joined := slices.Clone(item.Steps), parts[0]
	for i, part := range parts {
		if i > 0 {
			tip, err := repo.WithIdentity().
				Merge(textOf(joined["tip"]), textOf(part["base"]), textOf(part["tip"]), textOf(part["subject"]))
			if err != nil {
				continue
			}
			part["base"], part["tip"] = joined["base"], tip
			clear(joined)
			joined = part
		}
		if p, placed := places[textOf(part["key"])]; placed && p.step >= 0 {
			steps[p.step].Done = true
		}
	}
	joined["key"], joined["id"], joined["subject"], joined["steps"] = item.Key, item.ID, item.Subject(), steps
	joined["marked"] = !slices.ContainsFunc(steps, func(step loop.Step) bool { return !step.Done })
	if reply, ok := joined["reply"].(object); ok {
		reply["Done"] = nil
	}
}
