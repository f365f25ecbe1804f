// Package testseed makes the property tests that import it repeat. Pass -rapid.seed=0 to try other cases.
package testseed

import (
	"flag"

	_ "pgregory.net/rapid" // which declares the flag
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
