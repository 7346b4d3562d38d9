package job

import (
	"fmt"
	"math"
)

// Money counts ten-billionths of a US dollar, the unit that xAI bills in, so
// that sums are exact.
type Money int64

const ticksPerDollar = 1e10

// Dollars converts an amount that a person wrote.
func Dollars(usd float64) Money { return Money(math.Round(usd * ticksPerDollar)) }

// USD converts for display and JSON.
func (m Money) USD() float64 { return float64(m) / ticksPerDollar }

// String shows cents, and more digits where cents would hide the amount.
func (m Money) String() string {
	if m > 0 && m < Dollars(0.01) {
		return fmt.Sprintf("$%.4f", m.USD())
	}
	return fmt.Sprintf("$%.2f", m.USD())
}

// Usage is what one model call consumed.
type Usage struct {
	// Model is the one that answered, which may not be the one asked for.
	Model string `json:"model"`
	// InputTokens includes CachedTokens.
	InputTokens  int   `json:"input_tokens"`
	CachedTokens int   `json:"cached_tokens"`
	OutputTokens int   `json:"output_tokens"`
	Cost         Money `json:"cost_ticks"`
}
