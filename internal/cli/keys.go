package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hpcsim/internal/scenario/reference"
)

func keysCommand(p program) *cobra.Command {
	return &cobra.Command{
		Use:   "keys [WORD …]",
		Short: "Describe the keys of a scenario, or those that mention some words",
		Example: `  hpcsim keys aggregation
  hpcsim keys stripe`,
		RunE: func(command *cobra.Command, words []string) error {
			var out strings.Builder
			for _, section := range reference.Of(p.kinds).Sections() {
				heading := "\n" + section.Heading + "\n"
				for _, key := range section.Keys {
					text := strings.ToLower(section.Heading + " " + key.Name + " " + key.Help + " " + key.Range())
					if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, strings.ToLower(word)) }) {
						fmt.Fprintf(&out, "%s  %s: %s\n      %s\n", heading, key.Name, key.Help, reference.Details(key))
						heading = ""
					}
				}
			}
			if out.Len() == 0 {
				return badArgument(strings.Join(words, " "), "no key mentions that", "`hpcsim keys` describes them all")
			}
			_, err := io.WriteString(command.OutOrStdout(), out.String()[1:])
			return failed(err)
		},
	}
}

func schemaCommand(p program) *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print a JSON Schema of scenarios, for editors",
		Long:    "Print a JSON Schema of scenarios. Editors that use Taplo find it by the comment `#:schema ./hpcsim.schema.json` on a scenario's first line.",
		Example: `  hpcsim schema > hpcsim.schema.json`,
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := command.OutOrStdout().Write(reference.Of(p.kinds).Schema())
			return failed(err)
		},
	}
}
