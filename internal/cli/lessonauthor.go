package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"hpcsim/analysis"
	"hpcsim/internal/study"
	"hpcsim/internal/teach/lesson"
	"hpcsim/sim/settings"
)

// checkLessons checks each lesson, and reports its problems together with those of loading the others.
func (o *lessonOptions) checkLessons(command *cobra.Command, lessons []lesson.Lesson, loading error, limits study.Options) error {
	var problems settings.Problems
	if loading != nil && !errors.As(loading, &problems) {
		return loading
	}
	ctx := command.Context()
	for _, l := range lessons {
		var faults settings.Problems
		found := len(problems)
		for _, err := range []error{l.CheckControls(ctx, o.kinds), l.CheckClaims(ctx, o.kinds, limits)} {
			if errors.As(err, &faults) {
				problems.Add(faults...)
			} else if err != nil {
				return failed(err)
			}
		}
		if len(problems) == found {
			fmt.Fprintf(command.OutOrStdout(), "%s: ok, with %s of the controls and %s\n", l.Name, analysis.Count(len(l.Combinations()), "combination"), analysis.Count(len(l.Claims()), "claim"))
		}
	}
	return problems.Err()
}

// copyLesson writes neither file if one of them exists.
func copyLesson(w io.Writer, name, folder string) error {
	files, argument := lesson.Files(name), "--copy "+folder
	for _, file := range files {
		path := filepath.Join(folder, file.Name)
		if _, err := os.Lstat(path); err == nil {
			return badArgument(argument, path+" exists already", "rename it, or name another folder")
		}
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return badArgument(argument, "the folder cannot be created: "+err.Error(), "name a folder that you can write to")
	}
	for _, file := range files {
		path := filepath.Join(folder, file.Name)
		if err := writeNew(path, file.Text, argument); err != nil {
			return err
		}
		fmt.Fprintln(w, "wrote", path)
	}
	_, err := fmt.Fprintf(w, "Rename both to add a lesson, or keep the names to replace this one. Edit them, then:\n  hpcsim lesson --lessons %s --check\n", commandArgument(folder))
	return failed(err)
}
