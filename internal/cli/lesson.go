package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"hpcsim/internal/study"
	"hpcsim/internal/teach/lesson"
	"hpcsim/sim/settings"
)

type lessonOptions struct {
	program
	limits                  limitFlags
	folder, predict, copyTo string
	check                   bool
}

func lessonCommand(p program) *cobra.Command {
	o := lessonOptions{program: p}
	command := &cobra.Command{
		Use:     "lesson [NAME [KEY=VALUE …]]",
		Aliases: []string{"lessons"},
		Short:   "Work through a lesson: read, predict, run",
		Long:    "List the lessons, or show one's question. With --predict, run it and explain the result. KEY=VALUE turns a control.",
		Example: `  hpcsim lesson
  hpcsim lesson amdahl
  hpcsim lesson amdahl --predict B
  hpcsim lesson amdahl --predict B workload.scaling=weak
  hpcsim lesson amdahl --copy mine
  hpcsim lesson --lessons mine --check`,
		RunE: o.run,
	}
	flags := command.Flags()
	flags.StringVar(&o.predict, "predict", "", "run the lesson, with the choice of this `LETTER` as your prediction")
	flags.StringVar(&o.folder, "lessons", "", "add the lessons in `DIR`")
	flags.BoolVar(&o.check, "check", false, "check the controls and claims of NAME, or else of the folder's lessons, or else of the built-in ones")
	flags.StringVar(&o.copyTo, "copy", "", "copy a built-in lesson's two files into `DIR`, as a start for your own")
	command.MarkFlagsMutuallyExclusive("predict", "check", "copy")
	command.MarkFlagsMutuallyExclusive("lessons", "copy")
	o.limits.declare(flags)
	return command
}

func (o *lessonOptions) run(command *cobra.Command, args []string) error {
	predicts, copies, out := command.Flags().Changed("predict"), command.Flags().Changed("copy"), command.OutOrStdout()
	limits, err := o.limits.options(command.Flags())
	if limits.OwnsProcess = o.ownsProcess; err != nil {
		return err
	} else if len(args) == 0 && (predicts || copies) {
		return settings.Problems{{Message: "the name of a lesson is missing", Remedy: "`" + o.commandLine() + "` lists them"}}
	} else if len(args) > 1 && (o.check || copies) {
		return badArgument(args[1], "--check and --copy take one name and no overrides", "leave it out")
	} else if len(args) == 0 && o.check && o.folder != "" {
		lessons, err := lesson.LoadFolder(o.folder)
		return o.checkLessons(command, lessons, err, limits)
	}
	lessons, err := lesson.Load(o.folder)
	if err != nil {
		return err
	} else if len(args) == 0 && o.check {
		return o.checkLessons(command, lessons, nil, limits)
	} else if len(args) == 0 {
		return failed(o.writeList(out, lessons))
	}
	l, err := o.find(lessons, args[0])
	switch {
	case err != nil:
		return err
	case o.check:
		return o.checkLessons(command, []lesson.Lesson{l}, nil, limits)
	case copies:
		return copyLesson(out, l.Name, o.copyTo)
	case predicts:
		return o.runLesson(command, l, args[1:], limits)
	case len(args) > 1:
		return badArgument(args[1], "a lesson runs only after a prediction", "add --predict and the letter of a choice; `"+o.commandLine(l.Name)+"` shows them")
	}
	return failed(o.writeQuestion(out, l))
}

func (o *lessonOptions) find(lessons []lesson.Lesson, name string) (lesson.Lesson, error) {
	names := make([]string, len(lessons))
	for i, l := range lessons {
		names[i] = l.Name
	}
	if i := slices.Index(names, strings.TrimPrefix(name, "lessons/")); i >= 0 {
		return lessons[i], nil
	} else if number, err := strconv.Atoi(name); err == nil && 1 <= number && number <= len(lessons) { // as the lab numbers them
		return lessons[number-1], nil
	}
	remedy := "the lessons are " + strings.Join(names, ", ") + "; --lessons DIR adds your own"
	if nearest, ok := settings.Nearest(name, names); ok {
		remedy = fmt.Sprintf("did you mean `%s`?", nearest)
	}
	return lesson.Lesson{}, badArgument(name, fmt.Sprintf("there is no lesson named %q", name), remedy)
}

func (o *lessonOptions) runLesson(command *cobra.Command, l lesson.Lesson, overrides []string, limits study.Options) error {
	choice := -1
	for i := range l.Prediction.Choices {
		if strings.EqualFold(o.predict, letter(i)) {
			choice = i
		}
	}
	if choice < 0 {
		return badArgument("--predict "+o.predict, "there is no such choice", "give a letter from A to "+letter(len(l.Prediction.Choices)-1))
	}
	opened, err := l.Open(overrides)
	if err != nil {
		return err
	}
	plan, err := o.checked(command, opened, limits.Memory)
	if err != nil {
		return err
	}
	stop := showProgress(command.ErrOrStderr(), &limits)
	done := study.Run(command.Context(), plan, limits)
	stop()
	if err := errors.Join(done.WriteTable(command.OutOrStdout()), firstFailure(done, false)); err != nil {
		return failed(err)
	}
	return failed(errors.Join(o.writeExplanation(command.OutOrStdout(), l, choice, len(overrides) > 0), firstMiss(done, false)))
}
