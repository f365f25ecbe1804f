package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"

	"hpcsim/analysis"
	"hpcsim/internal/base/excerpt"
	"hpcsim/internal/base/private"
	"hpcsim/internal/scenario"
	"hpcsim/internal/study"
	"hpcsim/internal/study/results"
	"hpcsim/sim/settings"
)

// A keeper saves each point of a study as it ends, and brings back those that the folder has.
type keeper struct {
	*results.Folder
	manifest *results.Manifest
	points   []int
	reused   atomic.Int64

	mutex   sync.Mutex
	unsaved []int
}

func unwritable(path string, err error) error {
	remedy := "name a folder that you can write to"
	if errors.Is(err, results.ErrLaterFormat) {
		remedy = "use that version, or name another folder"
	}
	return badArgument("--out "+path, "the results cannot be written there: "+err.Error(), remedy)
}

// createFolder is results.Create, with a note on what that has repaired.
func createFolder(stderr io.Writer, path string) (*results.Folder, error) {
	folder, err := results.Create(path)
	if err == nil && folder.MarkerDamaged {
		fmt.Fprintf(stderr, "note: %s was damaged, and has been written again\n", settings.Printable(filepath.Join(path, scenario.ResultsMarker)))
	}
	return folder, err
}

// noteDamage names the damaged points that some folders have come across, and says what became of them.
func noteDamage(stderr io.Writer, consequence string, folders ...*results.Folder) (found bool) {
	const mostNamed = 10
	var lines []string
	for _, folder := range folders {
		lines = append(lines, folder.Damage()...)
	}
	for _, line := range lines[:min(len(lines), mostNamed)] {
		fmt.Fprintf(stderr, "note: %s; %s\n", settings.Printable(excerpt.Message(line)), consequence)
	}
	if len(lines) > mostNamed {
		fmt.Fprintf(stderr, "note: the same goes for %s\n", analysis.Count(len(lines)-mostNamed, "more point"))
	}
	return lines != nil
}

// rerunRemedy works for a folder of any release, and for one whose shards were run elsewhere.
func rerunRemedy(path string) string {
	return "run the study again with --out " + path + ", which repairs the folder and reuses the sound points that this version saved"
}

// openStudy makes a folder ready for a plan. The caller closes it.
func openStudy(stderr io.Writer, path string, plan *scenario.Plan, id string, replace bool) (*results.Folder, *results.Manifest, error) {
	manifest, err := results.NewManifest(plan)
	if err != nil {
		return nil, nil, badArgument("--out "+path, "the results cannot be kept: "+err.Error(), "use plain, readable files as inputs")
	} else if id != "" && manifest.ID != id {
		return nil, nil, badArgument("--study "+id, "this is now the study "+manifest.ID+": an input file or a machine file has changed", "put the file back as it was, or run `hpcsim slurm` again")
	}
	folder, err := createFolder(stderr, path)
	if err != nil {
		return nil, nil, unwritable(path, err)
	} else if err := folder.Announce(manifest, replace); err != nil {
		folder.Close(false)
		return nil, nil, unwritable(path, err)
	}
	return folder, manifest, nil
}

func (o *runOptions) newKeeper(stderr io.Writer, plan *scenario.Plan, part study.Part, shard *results.Shard, options *study.Options) (*keeper, error) {
	folder, manifest, err := openStudy(stderr, o.out, plan, o.study, shard == nil)
	if err != nil {
		return nil, err
	} else if shard != nil {
		if err := folder.BeginShard(manifest, *shard); err != nil {
			folder.Close(false)
			return nil, unwritable(o.out, err)
		}
	}
	k, observed := &keeper{Folder: folder, manifest: manifest, points: part.Points}, options.Observe != nil
	options.Recall = func(i int) (analysis.Outcome, bool) {
		outcome, found := folder.Recall(manifest.Fingerprint(k.points[i]), o.kinds)
		if found = found && !o.observing.given() && (!observed || outcome.Recording != nil); found {
			manifest.Label(k.points[i], &outcome)
			k.reused.Add(1)
		}
		return outcome, found
	}
	options.Keep = func(i int, outcome *analysis.Outcome) {
		if folder.Keep(manifest.Fingerprint(k.points[i]), outcome) != nil {
			k.mutex.Lock()
			defer k.mutex.Unlock()
			k.unsaved = append(k.unsaved, i)
		}
	}
	return k, nil
}

// finish tries again what could not be saved, since room may have come free, and publishes a whole study.
func (k *keeper) finish(command *cobra.Command, done *analysis.Study, shard *results.Shard) (err error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	for _, i := range k.unsaved {
		if again := k.Keep(k.manifest.Fingerprint(k.points[i]), &done.Outcomes[i]); err == nil && again != nil {
			err = fmt.Errorf("some runs were not saved, and the same command will repeat them: %w", again)
		}
	}
	stderr, interrupted := command.ErrOrStderr(), command.Context().Err() != nil
	if noteDamage(stderr, "it is run again", k.Folder); shard == nil {
		err = errors.Join(err, publish(stderr, k.Folder, k.manifest, done, !interrupted))
	} else if err == nil {
		fmt.Fprintf(stderr, "saved shard %v in %s. Its table ranks only its own runs; when all have ended, run: hpcsim merge %[2]s\n", shard, k.Path)
	}
	if interrupted {
		fmt.Fprintln(stderr, "note: the same command finishes the rest")
	}
	return err
}

func (k *keeper) reuseNote() string {
	if k == nil || k.reused.Load() == 0 {
		return ""
	}
	return fmt.Sprintf("; %s reused from %s", analysis.Count(int(k.reused.Load()), ""), k.Path)
}

func publish(stderr io.Writer, folder *results.Folder, m *results.Manifest, s *analysis.Study, withReport bool) error {
	if withReport && !private.Of(s).HasSection() {
		recallAssumptions(stderr, folder, m, s)
	}
	earlier, err := folder.Publish(m, s, withReport)
	if earlier != "" {
		fmt.Fprintln(stderr, "note: the results that were there before are now in", earlier)
	}
	if err != nil {
		return fmt.Errorf("the tables and the report were not all saved: %w", err)
	} else if fmt.Fprint(stderr, "saved the results in ", folder.Path); withReport {
		fmt.Fprint(stderr, "; see ", filepath.Join(folder.Path, "report.html"))
	}
	fmt.Fprintln(stderr)
	return nil
}
