package history

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headroom/headroom/model"
)

// Scope is whom a run reads as, and what it keeps of a source that serves many accounts and Regions.
type Scope struct {
	Targets []model.Target // signed in to; an account may not be known
	Regions []string       // if set, all others are left out
}

func (sc Scope) wants(t model.Target) bool {
	return len(sc.Regions) == 0 || slices.Contains(sc.Regions, t.Region)
}

// sourceKey tells a source from others of the same name. A URL or an ARN means the same to everyone,
// but a log group's name means another group in each account and Region.
func (sc Scope) sourceKey(name string) (key uint64, known bool) {
	parts := []string{name}
	if !strings.Contains(name, "://") && !strings.Contains(name, ":arn:") {
		for _, t := range sc.Targets {
			if t.Account == "" {
				return 0, false
			}
			parts = append(parts, t.Account+"/"+t.Region)
		}
	}
	slices.Sort(parts)
	return fingerprint(parts...), true
}

// sourceID also tells apart runs that kept different Regions of a source. It is 0 if the source is not known.
func (sc Scope) sourceID(name string) uint64 {
	key, known := sc.sourceKey(name)
	if !known {
		return 0
	}
	return key ^ fingerprint(slices.Sorted(slices.Values(sc.Regions))...)
}

// remember leaves a marker that a source has served a target. Its date is that of its last use.
func (s *Store) remember(sc Scope, source string, t model.Target) error {
	key, known := sc.sourceKey(source)
	if !known {
		return nil
	}
	if err := s.appendTo(t, markerFile(key), nil); err != nil {
		return err
	}
	return os.Chtimes(filepath.Join(s.folder(t), markerFile(key)), s.now(), s.now())
}

// servedBy returns the accounts and Regions that a source such as a queue or an organisation's trail has served.
func (s *Store) servedBy(sc Scope, source string) (targets []model.Target) {
	key, known := sc.sourceKey(source)
	if !known {
		return nil
	}
	markers, _ := fs.Glob(os.DirFS(s.dir), "*/*/"+markerFile(key)) // the pattern is well formed
	for _, marker := range markers {
		account, region, _ := strings.Cut(path.Dir(marker), "/")
		if t := (model.Target{Account: account, Region: region}); storable(t) && sc.wants(t) {
			targets = append(targets, t)
		}
	}
	return targets
}
