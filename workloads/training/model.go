package training

import (
	"cmp"
	"fmt"

	"hpcsim/sim/settings"
)

// A model is the dimensions of a transformer.
type model struct {
	layers, hidden, heads, keyHeads, feedForward, vocabulary, sequence int
	gated                                                              bool
}

// The bytes of a number. Weights and activations have 16 bits, and gradients 32. The optimizer keeps a weight and two moments of 32 bits.
const (
	valueBytes     = 2
	gradientBytes  = 4
	optimizerBytes = 12
)

func readModel(keys *settings.Table, count func(name, help string) settings.Key[int]) model {
	m := model{
		layers:      count("layers", "of the transformer").Required().AtMost(mostLayers).Read(keys),
		hidden:      count("hidden", "the width of a token's vector").Required().Read(keys),
		heads:       count("heads", "of attention").Required().Read(keys),
		keyHeads:    count("key_heads", "heads of keys and values, where several queries share one; by default all").Read(keys),
		feedForward: count("feed_forward", "the width inside a feed-forward block; by default four times `hidden`").Read(keys),
		gated:       settings.Bool("gated", "whether that block has three matrices, as with SwiGLU, and not two").Default(false).Read(keys),
		vocabulary:  count("vocabulary", "different tokens; 0 leaves out the embedding and the output layer").Default(50_257).AtLeast(0).Read(keys),
		sequence:    count("sequence", "tokens in a sequence").Default(2048).Read(keys),
	}
	m.keyHeads, m.feedForward = cmp.Or(m.keyHeads, m.heads), cmp.Or(m.feedForward, 4*m.hidden)
	return m
}

func (m model) check(keys *settings.Table) bool {
	if m.hidden%m.heads != 0 {
		keys.Reject("heads", fmt.Sprintf("cannot be %d: it must divide `hidden`, which is %d", m.heads, m.hidden), fmt.Sprintf("use %d", nearestDivisor(m.hidden, m.heads)))
	} else if m.heads%m.keyHeads != 0 {
		keys.Reject("key_heads", fmt.Sprintf("cannot be %d: it must divide `heads`, which is %d", m.keyHeads, m.heads), fmt.Sprintf("use %d", nearestDivisor(m.heads, m.keyHeads)))
	}
	return keys.OK()
}

func (m model) keyWidth() float64 { return float64(m.hidden / m.heads * m.keyHeads) }

func (m model) matricesInFeedForward() float64 {
	if m.gated {
		return 3
	}
	return 2
}

// layerWeights counts the matrices of queries, keys, values and their output, and those of the feed-forward block.
func (m model) layerWeights() float64 {
	hidden := float64(m.hidden)
	return hidden * (2*hidden + 2*m.keyWidth() + m.matricesInFeedForward()*float64(m.feedForward))
}

// tableWeights are those of the embedding, and again of the output layer.
func (m model) tableWeights() float64 { return float64(m.hidden) * float64(m.vocabulary) }

func (m model) weights() float64 { return float64(m.layers)*m.layerWeights() + 2*m.tableWeights() }

// layerFlops are for one token, forwards: two for each weight, and two products with the whole sequence.
func (m model) layerFlops() float64 {
	return 2*m.layerWeights() + 4*float64(m.sequence)*float64(m.hidden)
}

// stepFlops are for one token. A backward pass costs two forward ones.
func (m model) stepFlops() float64 {
	return 3 * (float64(m.layers)*m.layerFlops() + 2*m.tableWeights())
}

// layerActivations are the bytes that a layer keeps of one token for the backward pass. Attention's scores are not among them.
func (m model) layerActivations() float64 {
	const hiddenVectors, masks = 6, 2 // into two norms, two blocks and the output matrix, and the queries; two dropouts
	return valueBytes*(hiddenVectors*float64(m.hidden)+2*m.keyWidth()+m.matricesInFeedForward()*float64(m.feedForward)) + masks*float64(m.hidden)
}
