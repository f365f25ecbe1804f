package faults

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestANilPlanDoesNothing(t *testing.T) {
	var none *Plan
	assert.Nil(t, none.Processor())
	assert.False(t, none.NoiseOnly().Any())
	assert.Empty(t, none.Describe())
}
