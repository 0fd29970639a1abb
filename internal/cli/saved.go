package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/internal/engine"
)

// savedInputs looks at the AWS settings only if an input is in S3.
func savedInputs(ctx context.Context, env environment, s settings, debug *outputFile, names []string) (inputs engine.Inputs, err error) {
	inputs = engine.Inputs{Names: names, Stdin: env.stdin}
	if slices.ContainsFunc(names, engine.IsS3) {
		inputs.AWS, err = awsConfig(ctx, env, s, debug)
	}
	return inputs, err
}

// refuseLiveFlags is for a command that was given inputs.
func refuseLiveFlags(set *pflag.FlagSet) error {
	for _, flag := range []string{"source", "record"} {
		if set.Changed(flag) {
			return usagef("--%s is for live sources, but %q is saved data. Give one or the other", flag, set.Arg(0))
		}
	}
	return nil
}

func readSaved(ctx context.Context, stderr *messages, request engine.Request, inputs engine.Inputs) (*reading, error) {
	var meter engine.Meter
	stopProgress := stderr.showMeter(&meter, "stops")
	traffic, err := engine.ReadSaved(ctx, request, inputs, &meter)
	if stopProgress(); err != nil {
		return nil, err
	}
	return &reading{traffic: traffic, snapshot: traffic.Snapshot(), label: inputLabel(inputs.Names), close: func() {}}, nil
}

func inputLabel(inputs []string) string {
	label := inputs[0]
	if label == "-" {
		label = "standard input"
	}
	if len(inputs) > 1 {
		label += fmt.Sprintf(" and %d more", len(inputs)-1)
	}
	return label
}
