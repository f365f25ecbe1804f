package aggregation

import (
	"errors"
	"fmt"

	"hpcsim/internal/input/table"
	"hpcsim/sim/settings"
)

// load fills a layout from the user's table of accesses. A rank makes its calls in the order of its rows.
func (p pattern) load(l *layout) error {
	chunks, lines := make([][]Chunk, len(l.fileOf)), make([][]int, len(l.fileOf))
	rows, total := 0, 0.0
	err := table.Read(p.file, table.Columns{Required: []string{"rank", "offset", "bytes"}}, func(row *table.Row) {
		rank := row.Index("rank", len(chunks), "ranks of the job")
		chunk := Chunk{p.offset + row.Size("offset"), row.Size("bytes")}
		chunks[rank], lines[rank] = append(chunks[rank], chunk), append(lines[rank], row.Line())
		if rows, total = rows+1, total+float64(chunk.Size); total > maxTotalBytes {
			row.Reject(fmt.Sprintf("the rows so far hold more than the limit of %g bytes", maxTotalBytes), "use less data")
		}
	})
	if err != nil {
		return err
	} else if rows == 0 {
		return settings.Problems{{Origin: settings.Origin{File: p.file, Line: 1}, Message: "the table holds no accesses", Remedy: "add a row below its header, such as 0,0,1000"}}
	}
	l.chunks = func(rank int) []Chunk { return chunks[rank] }
	for i := range l.files {
		file := &l.files[i]
		own := make([][]Chunk, len(file.ranks))
		for place, rank := range file.ranks {
			own[place], file.calls = chunks[rank], max(file.calls, len(chunks[rank]))
		}
		var overlap *overlapError
		if file.covered, err = cover(own, p.offset); errors.As(err, &overlap) {
			a, b := lines[file.ranks[overlap.ranks[0]]][overlap.places[0]], lines[file.ranks[overlap.ranks[1]]][overlap.places[1]]
			return settings.Problems{{
				Origin:  settings.Origin{File: p.file, Line: max(a, b)},
				Message: fmt.Sprintf("the rows on lines %d and %d overlap from offset %d on", min(a, b), max(a, b), overlap.offset-p.offset),
				Remedy:  "change the offset or the bytes of one of them; holes are allowed, overlaps are not",
			}}
		}
		for _, extent := range file.covered {
			file.size += extent.Size
		}
		l.total += file.size
	}
	return nil
}

// build makes the layout of a job.
func (p pattern) build(keys *settings.Table, l *layout, seed int64) {
	if p.file == "" {
		p.generate(l, seed)
	} else if err := p.load(l); err != nil {
		keys.RejectFile("file", err)
	}
}
