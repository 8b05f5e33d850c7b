package runner

import (
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ralph-loop/internal/loop"
)

func TestSharesCoverTheQueueOnceAndKeepDependenciesTogether(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items := make([]loop.Item, rapid.IntRange(1, 30).Draw(t, "items"))
		for i := range items {
			items[i] = loop.Item{Key: strconv.Itoa(i), Done: rapid.IntRange(0, 4).Draw(t, "done") == 0}
			if on := rapid.IntRange(0, 3*len(items)).Draw(t, "dependency"); on < len(items) {
				items[i].DependsOn = []string{strconv.Itoa(on)}
			}
		}
		count, shardOf := rapid.IntRange(1, 8).Draw(t, "shards"), map[string]int{}
		for shard := 1; shard <= count; shard++ {
			for _, key := range Share(items, shard, count) {
				if shardOf[key] != 0 {
					t.Fatalf("item %s is in shards %d and %d", key, shardOf[key], shard)
				}
				shardOf[key] = shard
			}
		}
		for _, item := range items {
			if !item.Done && shardOf[item.Key] == 0 {
				t.Fatalf("item %s is in no shard", item.Key)
			}
			for _, key := range item.DependsOn {
				if shardOf[key] != shardOf[item.Key] {
					t.Fatalf("item %s is apart from %s", item.Key, key)
				}
			}
		}
	})
}

func TestShares(t *testing.T) {
	// An item is KEY, KEY>DEPENDENCY, or KEY! if it is done.
	for _, c := range []struct{ name, items, want string }{
		{"independent items are dealt in turn", "a b c d e", "a c e|b d"},
		{"the largest group goes first, and the rest even it out", "a b c>b d>c e", "b c d|a e"},
		{"marks move no item", "a! b c d", "a c|b d"},
		{"a share with nothing pending is empty", "a! b c! d", "|b d"},
		{"more shards than items", "a", "a||"},
		{"a dependency that is not there", "a>x b>x", "a|b"},
		{"no items", "", "|"},
	} {
		var items []loop.Item
		for word := range strings.FieldsSeq(c.items) {
			word, done := strings.CutSuffix(word, "!")
			keys := strings.Split(word, ">")
			items = append(items, loop.Item{Key: keys[0], DependsOn: keys[1:], Done: done})
		}
		shares := make([]string, strings.Count(c.want, "|")+1)
		for i := range shares {
			shares[i] = strings.Join(Share(items, i+1, len(shares)), " ")
		}
		if got := strings.Join(shares, "|"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
