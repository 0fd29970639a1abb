package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/headroom/headroom/internal/engine"
)

// trafficFlags are those of a command that reads either saved data or the live sources.
type trafficFlags struct {
	profile          profileFlags
	window           windowFlags
	source           sourceFlag
	timeout, horizon time.Duration
	record           outputFile
	limits           limitFlags
	athena           athenaFlags
	general          generalFlags
}

func (f *trafficFlags) add(cmd *cobra.Command) {
	f.profile.add(cmd)
	f.window.add(cmd)
	f.source.add(cmd)
	addTimeoutFlag(cmd, &f.timeout, defaultTimeout, "wait at most this `DURATION` for the live sources")
	addHorizonFlag(cmd, &f.horizon)
	addRecordFlag(cmd, &f.record)
	f.limits.add(cmd)
	f.athena.add(cmd)
	f.general.add(cmd)
}

// load returns the settings, and the request that the flags make.
func (f *trafficFlags) load(cmd *cobra.Command, env environment, more ...override) (settings, engine.Request, error) {
	s, err := loadSettings(cmd, env, &f.general, append(more, f.profile.apply, f.source.apply, f.athena.apply, f.limits.apply)...)
	if err != nil {
		return s, engine.Request{}, err
	}
	return s, s.request(f.window, f.horizon), nil
}

func (f *trafficFlags) liveSources(cmd *cobra.Command, env environment, s settings, request engine.Request) (liveSources, error) {
	return newLiveSources(cmd.Context(), env, s, request.Window, &f.general.debug, &f.record)
}

// read reads the command's arguments, or the live sources if it has none. Close the result.
func (f *trafficFlags) read(cmd *cobra.Command, env environment, s settings, request engine.Request) (*reading, error) {
	ctx, set := cmd.Context(), cmd.Flags()
	if set.NArg() == 0 {
		sources, err := f.liveSources(cmd, env, s, request)
		if err != nil {
			return nil, err
		}
		return sources.readOnce(ctx, request, f.timeout)
	}
	if err := refuseLiveFlags(set); err != nil {
		return nil, err
	}
	inputs, err := savedInputs(ctx, env, s, &f.general.debug, set.Args())
	if err != nil {
		return nil, err
	}
	return readSaved(ctx, env.stderr, request, inputs)
}
