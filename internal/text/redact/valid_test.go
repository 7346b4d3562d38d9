package redact_test

import (
	"fmt"
	"math/big"
	"net/mail"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"autofixd/internal/text/redact"
)

func maskedAs(name, value string) string {
	return strings.TrimSuffix(strings.TrimPrefix(redact.Text(name+`="`+value+`"`), name+`="`), `"`)
}

func TestADateStaysADate(t *testing.T) {
	layouts := []string{
		time.DateOnly, time.RFC3339, time.UnixDate, "02/01/2006", "1/2/2006", "2.1.06", "20060102", "January 2, 2006",
		"Mon, 02 Jan 2006",
	}
	rapid.Check(t, func(t *rapid.T) {
		layout := rapid.SampledFrom(layouts).Draw(t, "layout")
		year, day := rapid.IntRange(1980, 2030).Draw(t, "year"), rapid.IntRange(1, 365).Draw(t, "day")
		born := time.Date(year, 1, day, 0, 0, 0, 0, time.UTC)
		masked := maskedAs("birth_date", born.Format(layout))
		got, err := time.Parse(layout, masked)
		if err != nil || got.Year() == born.Year() {
			t.Fatalf("%s became %s: %v", born.Format(layout), masked, err)
		}
	})
}

func TestAMaskKeepsWhatIsOdd(t *testing.T) {
	for _, c := range []struct{ name, value, want string }{
		{"birth_date", "2000-02-29", `1976-02-29`},
		{"birth_date", "02/29/1964", `02/29/1956`},
		{"birth_date", "2001-02-29", `1977-02-29`},
		{"birth_date", "1900-02-29", `1957-02-29`},
		{"birth_date", "1990-13-45", `1977-13-45`},
		{"birth_date", "0001-01-01", `0001-01-01`},
		{"last_name", "O'Néil ", `X'Xéx[a-z] `},
		{"last_name", "", ``},
		{"zip", "02134", `0111\d`},
		{"phone", "+46 70 123 45 67", `\+46 70 177 77 7\d`},
		{"phone", "(415) 555-0134", `\(415\) 777-777\d`},
		{"email", "Dana+Shop@Mail.de ", `Xxxx\+Xxxx@Xx[a-z]{2}\.de `},
		{"session_id", "550e8400-e29b-41d4-a716-446655440000", `111f1111-f11f-41f1-a111-1{10}\d\d`},
	} {
		if got := maskedAs(c.name, c.value); !regexp.MustCompile(`^` + c.want + `$`).MatchString(got) {
			t.Errorf("%s %q became %q, want %s", c.name, c.value, got, c.want)
		}
	}
	if _, err := mail.ParseAddress(redact.Text("o'neil+shop@mail.co.uk")); err != nil {
		t.Error(err)
	}
	spaced, plain := redact.Text("+46 70 123 45 67"), redact.Text("+46701234567")
	if strings.ReplaceAll(spaced, " ", "") != plain {
		t.Errorf("one number became %s and %s", spaced, plain)
	}
}

func TestCheckDigitsStayRightOrWrong(t *testing.T) {
	passesLuhn := func(number string) bool {
		sum := 0
		for i, digit := range []byte(number) {
			if (len(number)-i)%2 == 0 {
				digit = "0246813579"[digit-'0']
			}
			sum += int(digit - '0')
		}
		return sum%10 == 0
	}
	passesMod97 := func(account string) bool {
		number, _ := new(big.Int).SetString(account[4:]+"1314"+account[2:4], 10) // DE is 13 14
		return number.Mod(number, big.NewInt(97)).Int64() == 1
	}
	for i := range 100 {
		for _, c := range []struct {
			name, value string
			passes      func(string) bool
		}{
			{"card_number", fmt.Sprintf("41111111111111%02d", i), passesLuhn},
			{"card_number", fmt.Sprintf("3782822463100%02d", i), passesLuhn},
			{"iban", fmt.Sprintf("DE89370400440532013%03d", i), passesMod97},
		} {
			got := maskedAs(c.name, c.value)
			if got[:2] != c.value[:2] || got[4:12] == c.value[4:12] || c.passes(got) != c.passes(c.value) {
				t.Errorf("%s became %s", c.value, got)
			}
		}
	}
}
