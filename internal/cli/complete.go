package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hpcsim/internal/scenario"
	"hpcsim/internal/teach/lesson"
	"hpcsim/scenarios"
	"hpcsim/sim/settings"
)

// addCompletions teaches the shell the commands' arguments, and which flags name folders.
func (p program) addCompletions(root *cobra.Command) {
	for _, command := range root.Commands() {
		switch _, arguments, _ := strings.Cut(command.Use, " "); {
		case command.Name() == "lesson":
			command.ValidArgsFunction = completeLesson
		case strings.HasPrefix(arguments, "SCENARIO"):
			command.ValidArgsFunction = p.completeScenario
		case strings.HasPrefix(arguments, "DIR"):
			command.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
		}
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if strings.Contains(flag.Usage, "`DIR`") {
				_ = command.MarkFlagDirname(flag.Name) // which exists
			}
		})
	}
}

func completeLesson(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if lessons, _ := lesson.Load(""); len(args) == 0 {
		for _, l := range lessons {
			names = append(names, cobra.CompletionWithDesc(l.Name, l.Title))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (p program) completeScenario(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return completeSource(command, typed)
	}
	s, err := scenario.OpenMachine(args[0], args[1:])
	if err != nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	point, _ := s.Prepare(0, p.kinds) // a point with faults still declares its keys
	if name, values, hasValue := strings.Cut(typed, "="); hasValue {
		_, key, _ := point.Value(name)
		return completeValue(key, strings.TrimSuffix(typed, values[strings.LastIndex(values, ",")+1:]))
	}
	var keys []string
	for _, key := range point.Declarations() {
		if strings.HasPrefix(key.Name, typed) {
			keys = append(keys, cobra.CompletionWithDesc(key.Name+"=", key.Help))
		}
	}
	return keys, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
}

// completeSource adds the files itself, since a shell offers them only when there is nothing else.
func completeSource(command *cobra.Command, typed string) (names []string, _ cobra.ShellCompDirective) {
	files := scenarios.Examples.Files()
	if command.Name() == "topo" {
		files = slices.Concat(files, scenarios.Presets.Files())
	}
	for _, file := range files {
		if strings.HasPrefix(file.Name, typed) {
			names = append(names, cobra.CompletionWithDesc(file.Name, file.Summary))
		}
	}
	if names == nil {
		return []string{"toml"}, cobra.ShellCompDirectiveFilterFileExt
	}
	own, _ := filepath.Glob(typed + "*.toml")
	return append(own, names...), cobra.ShellCompDirectiveNoFileComp
}

func completeValue(key settings.Declaration, before string) (values []string, _ cobra.ShellCompDirective) {
	if key.Type == "boolean" {
		key.Choices = []string{"true", "false"}
	} else if key.Type == settings.PathType {
		return nil, cobra.ShellCompDirectiveDefault
	}
	for _, choice := range key.Choices {
		values = append(values, before+choice)
	}
	return values, cobra.ShellCompDirectiveNoFileComp
}
