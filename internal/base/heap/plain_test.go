package heap

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

type placed struct{ slot int }

func (p *placed) MovedTo(slot int) { p.slot = slot }

func TestAPlainHeapBreaksTiesAsOneThatTellsItsItems(t *testing.T) {
	var telling Heap[*placed]
	var plain Plain[*placed]
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		if key, item := float64(random.IntN(9)), new(placed); random.IntN(5) < 3 || len(plain) == 0 {
			telling.Push(key, item)
			plain.Push(key, item)
		} else {
			require.Same(t, telling.Remove(0), plain.Pop())
		}
		for slot, entry := range telling {
			if entry.Item.slot != slot || entry.Key < telling[(slot-1)/2].Key {
				t.Fatalf("the item at slot %d is out of order, or was told %d", slot, entry.Item.slot)
			}
		}
	}
}
