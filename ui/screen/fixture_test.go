package screen

import (
	"time"

	"github.com/headroom/headroom/model"
)

var noon = time.Date(2026, 3, 9, 14, 32, 5, 0, time.UTC)

func seen(v float64) model.Figure { return model.Figure{Value: v, Basis: model.Observed} }
