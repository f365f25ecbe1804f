// Package cores spreads independent pieces of one run over the computer's cores.
package cores

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work for 0 to n-1, in no fixed order, and skips what is left when
// ctx ends. A panic in work is raised again in the caller.
func Each(ctx context.Context, n int, work func(i int)) {
	var next atomic.Int64
	var panicked atomic.Pointer[func()]
	drain := func() {
		defer func() {
			if value := recover(); value != nil {
				raise := func() { panic(value) }
				panicked.Store(&raise)
			}
		}()
		for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			work(i)
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n) - 1 {
		helpers.Go(drain)
	}
	drain()
	helpers.Wait()
	if raise := panicked.Load(); raise != nil {
		(*raise)()
	}
}
