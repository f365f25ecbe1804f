package cli

import (
	"io"
	"os"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// showProgress draws a bar if w is a terminal. Advance may be called from any goroutine.
func showProgress(w io.Writer, runs int) (advance, stop func()) {
	if file, ok := w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return func() {}, func() {}
	}
	const width = 40
	progress := mpb.New(mpb.WithOutput(w), mpb.WithWidth(width))
	bar := progress.AddBar(int64(runs), mpb.BarRemoveOnComplete(),
		mpb.PrependDecorators(decor.CountersNoUnit("%d of %d runs")),
		mpb.AppendDecorators(decor.Elapsed(decor.ET_STYLE_GO)))
	return bar.Increment, progress.Wait
}
