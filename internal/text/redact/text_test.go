package redact_test

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"pgregory.net/rapid"

	"autofixd/internal/testenv"
	"autofixd/internal/text/redact"
)

// noise is made at run time so that no scanner takes this file for a leak.
func noise(length int) string {
	return strings.Repeat("q7Rk2Zp9Lm4Tn6Vb3Hs5", length/20+1)[:length]
}

// shape is text with each letter and digit reduced to its class.
func shape(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsDigit(r):
			return '9'
		case r < 128 && unicode.IsUpper(r):
			return 'A'
		case r < 128 && unicode.IsLower(r):
			return 'a'
		case unicode.IsUpper(r):
			return 'Ä'
		case unicode.IsLetter(r):
			return 'ä'
		}
		return r
	}, text)
}

var marked = regexp.MustCompile(`(?s)«(.*?)»`)

var (
	filler = regexp.MustCompile(`%(?:25)?[0-9A-F]{2}|\\u[0-9a-f]{4}|\\n|[xXfF17éÉ文]|[^\pL\pN]`)
	// keptForValidity is a top-level domain, a date, and the prefix and check digit of a number.
	keptForValidity = regexp.MustCompile(
		`\.[a-z]{2,3}$|^0|^[A-Z]{2}\d\dX|.*\b19[57][67]\b.*|^(?:%2B)?(?:\W*\w){2,5}\W*7\W*7(?:.*7.*\d$)?`)
)

// checkMasked holds redacted to a case in which «marks» surround what must go:
// that keeps its shape and nothing else, and the rest does not change.
func checkMasked(t *testing.T, written, redacted string) {
	t.Helper()
	pattern, done := "(?s)^", 0
	var hidden []string
	for _, match := range marked.FindAllStringSubmatchIndex(written, -1) {
		hidden = append(hidden, written[match[2]:match[3]])
		pattern += regexp.QuoteMeta(written[done:match[0]]) + fmt.Sprintf("(.{%d})", len([]rune(written[match[2]:match[3]])))
		done = match[1]
	}
	got := regexp.MustCompile(pattern + regexp.QuoteMeta(written[done:]) + "$").FindStringSubmatch(redacted)
	if got == nil {
		t.Errorf("%s\nchanged outside the marks:\n%s", written, redacted)
		return
	}
	for i, value := range hidden {
		telling := filler.ReplaceAllString(keptForValidity.ReplaceAllString(got[i+1], ""), "")
		escaped := strings.ContainsAny(value, `%\`)
		if got[i+1] == value || len(telling) > 2 || (!escaped && shape(got[i+1]) != shape(value)) {
			t.Errorf("%s\n%q became %q", written, value, got[i+1])
		}
	}
}

func unmarked(written string) string { return marked.ReplaceAllString(written, "$1") }

func maskedCases() []string {
	return []string{
		"no account for «Dana.Roe+Shop@Mailbox.org».",
		"<«zoë@müller.de»>, '«o'neil@mail.ie»', «дана@почта.рф»",
		"b'«dana@163.com»'",
		"root@«5.9.12.34»: Permission denied; ssh backup@«5.9.12.35» failed for reports@«203.0.113.7»",
		"GET /find?q=«dana%2Bshop%40mailbox.org»&page=2",
		"next=%2Ffind%3Fq%3D«dana%40mailbox.org»",
		`"line\n«dana@mailbox.org»", "\u003c«zo\u00eb@mailbox.org»\u003e"`,
		"https://shop.io/users/«dana@mailbox.org»/orders",
		"dial tcp «203.0.113.77»:5432: refused by «8.8.4.4».",
		"http://«198.51.100.23»/x db/«10.0.3.7» deploy@«192.168.7.20»",
		"X-Forwarded-For: «203.0.113.7», «198.51.100.2»",
		"from [«2001:db8:85a3::8a2e:370:7334»]:443 and «fe80::4a2b:9c»: down; ::ffff:«203.0.113.9»",
		"card «4242 4242 4242 4242» 2031 «5555-5555-5555-4444» «378282246310005» «3782 822463 10005»",
		"Authorization: Bearer «abc.def-ghi»\nHost: shop.io",
		`curl -H 'Authorization: Basic «ZGFuYTpodW50ZXI=»' https://shop.io`,
		"Proxy-Authorization: «opaque99value»",
		"rejected Bearer «" + noise(24) + "» at once",
		"Cookie: sid=«abc234»; theme=«dark»\nAccept: */*",
		"Set-Cookie: sid=«abc234»; Path=/; HttpOnly",
		"postgres://app:«s3cr@t!pw»@db.internal:5432/shop redis://:«hunter2»@cache",
		"https://«" + noise(32) + "»@o1.ingest.sentry.io/42",
		"app:«hunter2»@tcp(db:3306)/shop",
		"password=«hunter»&page=2&api_key=«k3y»&user%5Bpassword%5D=«p%40ss»&user[password]=«open»",
		"DB_PASS=«hunter» STRIPE_SECRET_KEY=«abcdef» level=info",
		"/callback?code=«" + noise(20) + "»&lang=de",
		`{"password":"«say \"no\" twice»","qty":2,"accessToken": "«abc»","cvv":«737»}`,
		`{"body":"{\"password\":\"«hunter»\",\"qty\":2}"}`,
		`{'secret': b'«hunter»', :token => "«abc»", password = "«abc»"}`,
		`[["X-Api-Key","«abc»"],["Accept","text/html"]]`,
		`map[Authorization:["Bearer «abc»"] Accept:["*/*"]]`,
		`{"credentials":{"login":"«dana»","codes":[«234»,"«ab»"],"old":null},"qty":2}`,
		`{"customer":{"name":"«Dana Roe»","tier":"Gold"},"item":{"name":"Mug"}}`,
		`{"phone":"«+49 30 555 0234»","firstName":"«Dana»","address":{"line":"«Elm St 4»"}}`,
		`{"password":"«cut sho»`,
		"<login><password>«hunter two»</password></login>",
		"password: «hunter»\ntoken: «abc234def»",
		"{Name:shop Password:«hunter2» Port:5432}",
		"user%5Bfirst_name%5D=«Dana%20Roe»&card%5Bcvv%5D=«737»&item%5Bname%5D=Mug",
		"/login?next=%2Freset%3Ftoken%3D«abc234def567»%26lang%3Dde",
		"next=%252Ffind%253Fq%253D«dana%2540mailbox.org»%2526page%253D2",
		"variables=%7B%22password%22%3A%22«hunter2»%22%2C%22qty%22%3A2%7D",
		"n=«4242%204242%204242%204242»&from=«2003%3Adb8%3A85a3%3A%3A8a2e%3A370%3A7334»",
		"DETAIL:  Key (shop_id, phone)=(«7, (030) 555 0234») already exists.",
		"Duplicate entry '«abc234def»' for key 'users.api_token'",
		"Content-Disposition: form-data; name=\"password\"\r\n\r\n«hunter two»\r\n--boundary",
		"Command '['mysql', '--quick', '--password', '«hunter»']' failed; deploy --force --api-key «abc234» now",
		"/login?pass=«hunter»&passcode=«234567»",
		`{"Ocp-Apim-Subscription-Key":"«abc»","api_keys":["«abc»"],"secrets":{"db":"«abc»"}}`,
		"bad signature for whsec_«" + noise(32) + "»",
		"jwt «eyJ" + noise(12) + ".eyJ" + noise(12) + "." + noise(12) + "» expired",
		"using glpat-«" + noise(20) + "» and xai-«" + noise(80) + "»",
		"-----BEGIN RSA PRIVATE " + "KEY-----\n«" + noise(64) + "\n" + noise(64) + "\nAb3=\n-»----END RSA PRIVATE KEY-----",
		`key is "-----BEGIN PRIVATE ` + `KEY-----\n«` + noise(64) + `\n` + noise(30) + `»`,
	}
}

func keptCases() []string {
	return []string{
		"version 1.2.3.4, v2.3.4.5, Version=4.0.30.2, Chrome/120.0.6099.109 Safari/537.36 Edg/120.0.0.0, Chrome 120.0.0.0",
		"gems/activerecord-6.1.7.3/lib/base.rb shop@2.3.4.5 numpy==1.2.3.4 1.2.3.4.5 OID 1.3.6.1.4.1 999.2.3.4",
		"pkg@1.2.3 @scope/pkg@1.2.3-beta.rc react@latest .pnpm/@babel+core@7.24.0/node_modules",
		"golang.org/x/text@v0.14.0/transform.go github.com/a/b@v0.0.0-20240102150405-abcdef123456.zip",
		"logo@2x.png render@app.js:1:2 git@gitlab.com:acme/shop.git java.lang.Object@1b6d3586 getty@tty1.service",
		"2026-12-25T18:51:55.123456Z 18:51:55 1735152715000 1735152715000000 20261225185155 25/Dec/2026:18:51:55 +0000",
		"da555e6c0ffee4242424242424242abcdef012345 550e8400-4242-4242-4242-424242424242 0.4242424242424242",
		"std::vector::at Face::add ActiveRecord::Base dead::beef Cafe2::Bad a[2000::2] aa:bb:cc:dd:ee:ff",
		"127.0.0.1:8080 [::1]:80 0.0.0.0 255.255.255.0 10.0.0.0/8 localhost",
		"dana@example.com Dana+x@mail.example.org a@shop.test email=dana@example.com",
		"order 4242424242424241 and 1234567890123452",
		"Unexpected token: '}' invalid token: expired; KeyError: 'password'; password: required",
		"max_tokens=4096 token_count=12 password_length=8 author=dana bypass=yes PWD=/srv/shop",
		`password=null token="" secret=None {"password":"[Filtered]","user":null,"session":{}} token=[secret]`,
		"login(password=password, token=self.token) token = read() secret=load(path) if token == other; token := next",
		"password: string; TOKEN=$TOKEN password=${PASSWORD} postgres://app:${PASSWORD}@db",
		"--- PASS: TestLogin2 (0.00s)\nauth.go:42: session.py:1234 user.rb:17:in `find'",
		"Auth::Token::Error Session::new2024 http://auth:8080/x dial tcp auth:8080 Bearer token missing",
		"Key (sku)=(MUG-234) already exists. Duplicate entry 'MUG-234' for key 'items.sku'",
		"--token is required; --port 8080; pass=3 fail=0; next=%2Fcart%3Fpage%3D2 is 100%25",
		"invalid memory address: 0xc000012345; user: not found; status code=503",
		`strings.HasPrefix(pem, "-----BEGIN PRIVATE ` + `KEY-----")`,
	}
}

func TestTextMasks(t *testing.T) {
	for _, written := range append(maskedCases(), keptCases()...) {
		checkMasked(t, written, redact.Text(unmarked(written)))
	}
}

func TestTextKeepsValuesValid(t *testing.T) {
	for _, address := range []string{"203.0.113.77", "9.8.7.6", "254.254.254.254", "2001:db8:85a3::8a2e:370:7334"} {
		if masked := redact.Text(address); masked == address {
			t.Errorf("%s was kept", address)
		} else if _, err := netip.ParseAddr(masked); err != nil {
			t.Errorf("%s is no longer an address: %v", address, err)
		}
	}
	body := `{"pin":90210,"password":"a\"b\\c\n\u00e9\ud83d\ude00","credentials":{"n":-2.5,"ok":true},"card":4242424242424242}`
	if masked := redact.Text(body); !json.Valid([]byte(masked)) || strings.Contains(masked, "90210") {
		t.Errorf("got %s", masked)
	}
}

func TestEqualValuesStayEqual(t *testing.T) {
	address := redact.Text("dana+shop@mailbox.org")
	for text, want := range map[string]string{
		`{"email":"dana+shop@mailbox.org"}`: `{"email":"` + address + `"}`,
		"DANA+SHOP@MAILBOX.ORG":             strings.ToUpper(address),
		"dana%2Bshop%40mailbox.org":         strings.NewReplacer("+", "%2B", "@", "%40").Replace(address),
	} {
		if got := redact.Text(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func TestMasksDifferButCannotBeReversed(t *testing.T) {
	const values = 5000
	sharing := map[string]int{}
	for i := range values {
		sharing[redact.Text(fmt.Sprintf("u%04d@mailbox.org", i))]++
	}
	if len(sharing) < 500 || len(sharing) > 26*26 {
		t.Errorf("%d addresses have %d masks, want hundreds and no more", values, len(sharing))
	}
}

func TestTextIsIdempotent(t *testing.T) {
	var pieces []string
	for _, written := range slices.Concat(maskedCases(), keptCases(), printedCases(), errorsOwnWords()) {
		pieces = append(pieces, strings.Fields(unmarked(written))...)
	}
	pieces = append(pieces, " ", " ", " ", "\n", "=", ":", `"`, "&", "%", `\`, "\xff", "İ", "٣")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(t, "pieces"), "")
		once := redact.Text(text)
		if twice := redact.Text(once); twice != once || len(once) != len(text) {
			t.Fatalf("text  %q\nonce  %q\ntwice %q", text, once, twice)
		}
	})
}

// Quadratic work on these would take minutes, so the bound is far from tight.
func TestTextTakesLinearTime(t *testing.T) {
	size, longest := testenv.Size(10_000, 100_000), testenv.Size(4*time.Second, 20*time.Second)
	for _, unit := range []string{
		"a", "a@", "a.", "1.", "1234 ", "abcd:", "token=", `token="`, `{"user":{"a":`, `"secret":["`, "://a:", "eyJ", `\`,
		"%2541", "Key (pin)=(", "--pin a", "-----BEGIN PRIVATE " + "KEY-----", "[[<A ", "address:{a ", "{phone=",
		"(name=a,", `field:pin,value:"`, "+46 ", "(a@b.se,", "[pin] => ", "token:", "email:=", "address: 1 ",
	} {
		start := time.Now()
		redact.Text("@" + strings.Repeat(unit, size/len(unit)))
		if took := time.Since(start); took > longest {
			t.Errorf("%q repeated took %s", unit, took)
		}
	}
}

func TestFindCredential(t *testing.T) {
	for text, want := range map[string]string{
		`token := "glpat-` + noise(20) + `"`:                              "a GitLab token",
		"ghp_" + noise(36):                                                "a GitHub token",
		"github_pat_" + noise(82):                                         "a GitHub token",
		"sntryu_" + noise(64):                                             "a Sentry token",
		`\nxai-` + noise(80):                                              "an xAI key",
		"sk-ant-" + noise(90):                                             "a model provider's key",
		"AKIA" + "Q7RK2ZP5LM4TN6VB":                                       "an AWS access key",
		"AIza" + noise(35):                                                "a Google API key",
		"sk_live_" + noise(24):                                            "a Stripe key",
		"xoxb-1" + noise(30):                                              "a Slack token",
		"https://hooks.slack.com/services/T0/B0/" + noise(24):             "a Slack webhook",
		"https://discord.com/api/webhooks/12/" + noise(68):                "a Discord webhook",
		"npm_" + noise(36):                                                "an npm token",
		"-----BEGIN OPENSSH PRIVATE " + "KEY-----\r\n" + noise(70):        "a private key",
		"-----BEGIN EC PRIVATE " + `KEY-----\n" +` + "\n\t\"" + noise(64): "a private key",
		"-----BEGIN RSA PRIVATE " + "KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,AB\n\n" + noise(64): "a private key",

		"-----BEGIN PUBLIC KEY-----\n" + noise(64):       "",
		"AKIA" + "IOSFODNN7EXAMPLE":                      "",
		"glpat-" + strings.Repeat("x", 20):               "",
		"sk_test_" + noise(24):                           "",
		"task-" + noise(40):                              "",
		`password = "hunter2" postgres://a:b@localhost/`: "",
		redact.Text("glpat-" + noise(20)):                "",
	} {
		if kind, found := redact.FindCredential(text); kind != want || found != (want != "") {
			t.Errorf("%q: got %q, %t; want %q", text, kind, found, want)
		}
	}
}
