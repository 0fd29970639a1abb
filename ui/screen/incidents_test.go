package screen

import (
	"testing"

	"github.com/headroom/headroom/model"
	"github.com/headroom/headroom/ui/draw"
)

func TestARemedyThatOnlyEasesIsNotGreen(t *testing.T) {
	in := model.Incident{Remedies: []model.Remedy{{Text: "Stops it."}, {Text: "Eases it.", Partial: true}}}
	for remedy, want := range []draw.Ink{draw.Good, draw.Warning} {
		if got := fixFacts(&in, "Fix", remedy)[0].Value[0]; got.Ink&draw.ColourBits != want {
			t.Errorf("%q has ink %d, want %d", got.Text, got.Ink&draw.ColourBits, want)
		}
	}
}

func TestASettingThatTakesAListIsNotShownAsAFlagToType(t *testing.T) {
	facts := fixFacts(&model.Incident{Remedies: []model.Remedy{{Settings: []model.Setting{{Tool: "AWS CLI", Name: "--services", Value: "10", Lists: true}}}}}, "Fix", 0)
	if got := facts[1].Value.String(); got != "AWS CLI --services with 10 names" {
		t.Error(got)
	}
}
