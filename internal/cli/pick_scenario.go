package cli

import (
	"context"
	"sync/atomic"

	"github.com/headroom/headroom/internal/demo"
	"github.com/headroom/headroom/ui"
	"github.com/headroom/headroom/ui/screen"
)

// scenarioPicker offers the demo's scenarios.
type scenarioPicker struct {
	*stage
	open    func(scenario string) (consoleRun, error)
	playing atomic.Pointer[string]
}

// runScenarios shows the console on one scenario, from which the user may go on to others.
func runScenarios(ctx context.Context, env environment, s settings, first string, open func(scenario string) (consoleRun, error)) error {
	return onStage(ctx, env, s, func(stage *stage) error {
		p := &scenarioPicker{stage: stage, open: open}
		if err := p.play(ctx, first); err != nil {
			return err
		}
		return runConsole(stage, p)
	})
}

func (p *scenarioPicker) play(ctx context.Context, scenario string) error {
	err := p.show(ctx, func(context.Context) (consoleRun, error) {
		run, err := p.open(scenario)
		run.opts.Picks = ui.Scenarios
		return run, err
	})
	if err == nil {
		p.playing.Store(&scenario)
	}
	return err
}

// Opened has nothing to find out.
func (*scenarioPicker) Opened() {}

// Menu implements [ui.Picker].
func (p *scenarioPicker) Menu(string) screen.Menu {
	menu := screen.Menu{
		Title: "Pick a scenario", Example: "type to filter",
		Notes:   []string{"The scenario that you pick plays from its start."},
		NoMatch: "No scenario matches.", LongAbouts: true,
	}
	for _, scenario := range demo.Scenarios() {
		menu.Choices = append(menu.Choices, screen.Choice{
			Name: scenario.Name, About: scenario.About, Current: scenario.Name == *p.playing.Load(),
			Open: func(ctx context.Context) error { return p.play(ctx, scenario.Name) },
		})
	}
	return menu
}
