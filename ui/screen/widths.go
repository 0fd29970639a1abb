package screen

import "github.com/headroom/headroom/ui/draw"

// readingWidth keeps sentences short enough for the eye to find the next line.
const readingWidth = 150

// sideBySide is the width from which panels stand in two columns.
const sideBySide = 140

func sideWidth(width int) int { return draw.Clamp(width/3, 52, 70) }
