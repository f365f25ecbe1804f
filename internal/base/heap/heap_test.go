package heap_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hpcsim/internal/base/heap"
	_ "hpcsim/internal/testutil/testseed"
)

type item struct{ slot int }

func (i *item) MovedTo(slot int) { i.slot = slot }

func TestTheLowestKeyIsOnTopAndItemsKnowTheirSlots(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var h heap.Heap[*item]
		keys := map[*item]float64{}
		for _, action := range rapid.SliceOfN(rapid.IntRange(0, 3), 30, 200).Draw(t, "actions") {
			key, slot := float64(rapid.IntRange(0, 20).Draw(t, "key")), rapid.IntRange(0, max(len(h)-1, 0)).Draw(t, "slot")
			switch {
			case action == 0 && len(h) > 1:
				delete(keys, h.Remove(slot))
			case action == 1 && len(h) > 0:
				keys[h[slot].Item] = key
				h.Replace(slot, key, h[slot].Item)
			default:
				added := new(item)
				keys[added] = key
				h.Push(key, added)
			}
			require.Len(t, h, len(keys))
			require.Equal(t, slices.Min(slices.Collect(maps.Values(keys))), h[0].Key)
			for i, key := range keys {
				require.True(t, h[i.slot] == heap.Entry[*item]{Key: key, Item: i})
			}
		}
	})
}
