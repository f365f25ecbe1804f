package scenario

import "context"

// Await returns what work does, or the context's error as soon as it has one, since the reading of a large
// file or of a pipe cannot be interrupted. Work is then left to end by itself, so it must write nothing.
func Await[T any](ctx context.Context, work func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		value, err := work()
		done <- outcome{value, err}
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}
