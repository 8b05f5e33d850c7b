package migrate

import (
	"slices"
	"strings"
	"unicode"

	"ralph-loop/internal/loop"
)

// Release 0.1.0 made an item of every checkbox, or else of every line, and took no "T002" or "1.2" for an id.
// What was an item then is now an item, a step of one, or no work for the agent.

// place is where an old item is in a queue as it is read now.
type place struct {
	// step is -1 for the item itself.
	item, step int
}

// placesOf finds old items in a queue, by their keys. It leaves out those that it cannot tell apart.
func placesOf(old []loop.ItemState, queue loop.Queue) map[string]place {
	places, byKey := map[string]place{}, map[string]int{}
	for i, item := range queue.Items {
		byKey[item.Key] = i
	}
	taken, byWording := map[int]bool{}, map[string][]string{}
	for _, record := range old {
		i, sameKey := byKey[record.Key]
		if sameKey {
			places[record.Key] = place{i, -1}
		}
		if sameKey && len(queue.Items[i].Steps) == 0 {
			taken[i] = true
			continue
		}
		wording := wordingOf(record.Title)
		if !isFingerprint(record.Key) {
			wording = wordingOf(record.Key) + wording
		}
		byWording[wording] = append(byWording[wording], record.Key)
	}
	free := freePlaces(queue, taken)
	for wording, keys := range byWording {
		var found []place
		start, clipped := strings.CutSuffix(wording, clipMark)
		for _, p := range free {
			if p.wording == wording || clipped && strings.HasPrefix(p.wording, start) {
				found = append(found, p.place)
			}
		}
		// Namesakes are told apart by their order, which needs them all.
		for i := 0; i < len(keys) && len(keys) == len(found); i++ {
			places[keys[i]] = found[i]
		}
	}
	return places
}

type wordedPlace struct {
	place
	wording string
}

// freePlaces lists the boxes and lines of the items that are not taken.
func freePlaces(queue loop.Queue, taken map[int]bool) (free []wordedPlace) {
	for i, item := range queue.Items {
		for j, step := range item.Steps {
			free = append(free, wordedPlace{place{i, j}, wordingOf(step.Title)})
		}
		if len(item.Steps) > 0 || taken[i] {
			continue
		}
		if !strings.HasPrefix(item.ID, "#") {
			item.Title = item.ID + item.Title
		}
		free = append(free, wordedPlace{place{i, -1}, wordingOf(item.Title)})
	}
	return free
}

// clipMark ends a title that was too long to store.
const clipMark = "…"

// wordingOf is a title's letters and digits.
func wordingOf(title string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || string(r) == clipMark {
			return r
		}
		return -1
	}, title)
}

// isFingerprint is true for the key of an item that has no id.
func isFingerprint(key string) bool { return strings.HasPrefix(key, "~") }

// isBoxless reports whether a file is Markdown with no checkbox. Its lines were items, and now its headings are.
func isBoxless(name, content string) bool {
	name, content = strings.ToLower(name), strings.ToLower(content)
	has := func(box string) bool { return strings.Contains(content, box) }
	return (strings.HasSuffix(name, ".md") || strings.HasSuffix(name, ".markdown")) &&
		!slices.ContainsFunc([]string{"[ ]", "[x]", "```json"}, has)
}
