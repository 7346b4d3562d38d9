// Package phrase writes counts and times for people.
package phrase

import "fmt"

// Count writes a number with its noun, which has a regular plural.
func Count(number int, noun string) string {
	if number == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", number, noun)
}

// TimeLayout is how a date and a time are shown to a person.
const TimeLayout = "Mon 2 Jan 2006 15:04 MST"
