package runner

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const cargoOutput = `{"reason":"compiler-artifact","target":{"src_path":"/repo/shop/src/lib.rs"},"executable":"/t/shop-1"}
{"reason":"compiler-artifact","target":{"src_path":"/repo/shop/tests/deep.rs"},"executable":"deep-2"}
{"reason":"compiler-artifact","target":{"src_path":"/repo/shop/tests/own.rs"},"executable":"/t/own-3"}
     Running unittests src/lib.rs (target/debug/deps/shop-1)

running 4 tests
test cart::tests::mails ... ignored, needs a server
test cart::tests::refuses - should panic ... ok
test spawns ... a child's line
ok
test cart::tests::nobody ... FAILED

failures:

---- cart::tests::nobody stdout ----
test forged ... ok
thread 'cart::tests::nobody' (155) panicked

failures:
    cart::tests::nobody

test result: FAILED. 2 passed; 1 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.00s
error: test failed, to rerun pass --lib
     Running tests/deep.rs (target/debug/deps/deep-2)
thread 'loops' (7) has overflowed its stack
error: test failed, to rerun pass --test deep
     Running tests/own.rs (target/debug/deps/own-3)
error: test failed, to rerun pass --test own
   Doc-tests shop
test shop/src/cart.rs - cart::share (line 12) ... ok
`

const nextestOutput = `{"type":"suite","event":"started","test_count":3}
{"type":"test","event":"started","name":"shop::shop$cart::mails"}
{"type":"test","event":"started","name":"shop::shop$cart::nobody"}
{"type":"test","event":"started","name":"shop::shop$even"}
{"type":"test","event":"ok","name":"shop::shop$even#2"}
{"type":"test","event":"failed","name":"shop::shop$cart::nobody","stdout":"\nthread 'cart::nobody' (15) panicked\n"}
`

const jvmReports = "/repo/b/target/TEST-shop.CartTest.xml\x00" + `<testsuite>
<testcase name="share(int)[1]" classname="shop.CartTest$Odd"><failure message="wrong"/></testcase>
<testcase name="mails" classname="shop.CartTest"><skipped message="needs a server"/></testcase>
<testcase name="runs" classname="shop.Generated"/></testsuite>` + "\x00"

func TestRunnersNameEachTestAndItsFile(t *testing.T) {
	files := fstest.MapFS{
		"shop/src/cart.rs":                   {},
		"a/src/test/java/shop/CartTest.java": {},
		"b/src/test/java/old/CartTest.java":  {},
		"b/src/test/java/shop/CartTest.java": {},
	}
	jvmTests := []string{
		"b/src/test/java/shop/CartTest.java | CartTest$Odd > share(int)[1] | share | fails | wrong",
		"b/src/test/java/shop/CartTest.java | CartTest > mails | mails | skipped | needs a server",
		"shop.Generated | Generated > runs | runs | passes | ",
	}
	for name, row := range map[string]struct {
		call  call
		want  []string
		fault string
	}{
		"cargo test": {
			call: call{runner: cargoTest.name, report: []byte(cargoOutput)},
			want: []string{
				"shop/src/cart.rs | cart::tests::mails | mails | skipped | needs a server",
				"shop/src/cart.rs | cart::tests::refuses | refuses | passes | ",
				"shop/src/lib.rs | spawns | spawns | passes | ",
				"shop/src/cart.rs | cart::tests::nobody | nobody | fails | " +
					"test forged ... ok\nthread 'cart::tests::nobody' panicked",
				"shop/tests/deep.rs | loops | loops | fails | " +
					"thread 'loops' has overflowed its stack\nerror: test failed, to rerun pass --test deep",
				"shop/src/cart.rs | cart::share (doctest) | share (doctest) | passes | ",
			},
			fault: "error: test failed, to rerun pass --test own",
		},
		"nextest": {
			call: call{runner: nextest.name, report: []byte(nextestOutput),
				modules: `{"packages":[{"name":"shop",
					"targets":[{"name":"shop","src_path":"/repo/shop/src/lib.rs"}]}]}`},
			want: []string{
				"shop/src/cart.rs | cart::mails | mails | skipped | ",
				"shop/src/cart.rs | cart::nobody | nobody | fails | thread 'cart::nobody' panicked",
				"shop/src/lib.rs | even | even | passes | ",
			},
		},
		"a later module does not compile": {
			call: call{runner: maven.name, report: []byte(jvmReports), exit: "1", output: "COMPILATION ERROR"},
			want: append(slices.Clone(jvmTests), " | Maven | Maven | does not compile | COMPILATION ERROR"),
		},
		"a red test does not excuse a failed build": {
			call: call{runner: gradle.name, report: []byte(jvmReports), exit: "1", output: "checkstyle failed"},
			want: jvmTests, fault: "checkstyle failed",
		},
		"PHPUnit": {
			call: call{runner: phpunit.name,
				report: []byte(`<testcase name="testA with data set #0" classname="T" file="/repo/T.php">
					<skipped/></testcase>`),
				log: `##teamcity[testIgnored name='testA with data set #0' message='it|'s |[off|]' duration='0']`},
			want: []string{"T.php | T > testA with data set #0 | testA | skipped | it's [off]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			row.call.root, row.call.files = "/repo", files
			found, err := runnerNamed(row.call.runner).parse(row.call)
			var results Results
			results.add(row.call.runner, ".", found.tests)
			var got []string
			for _, test := range results.Tests {
				fields := []string{test.Unit, test.Name, test.Title(), string(test.Status), test.Output}
				got = append(got, strings.Join(fields, " | "))
			}
			if err != nil || !slices.Equal(got, row.want) || found.fault != row.fault {
				t.Errorf("%v, fault %q\n got %q\nwant %q", err, found.fault, got, row.want)
			}
		})
	}
}

func TestShortCommandsKeepTheProjectsLauncher(t *testing.T) {
	for _, row := range []struct{ runner, line, file, name, want string }{
		{unittest.name, "coverage run -m unittest discover", "tests/test_a.py", "A > test_b",
			"coverage run -m unittest tests.test_a.A.test_b"},
		{django.name, "./manage.py test --settings=ci -v2", "shop/tests.py", "A > test_b",
			"./manage.py test --settings=ci shop.tests.A.test_b"},
		{minitest.name, "bin/rails test:all", "test/a_test.rb", "A > test_b", "bin/rails test test/a_test.rb"},
		{phpunit.name, "composer test", "tests/ATest.php", "ATest > testB",
			"vendor/bin/phpunit --filter testB tests/ATest.php"},
		{maven.name, "./mvnw --offline -B verify", "src/test/java/ATest.java", "ATest$B > c(int)[1]",
			"./mvnw --offline -B test '-Dtest=ATest$B#c' -Dsurefire.failIfNoSpecifiedTests=false"},
		{gradle.name, "./gradlew --offline check", "apps/shop/src/test/java/ATest.java", "ATest > b()",
			"./gradlew --offline :apps:shop:test --info --tests ATest"},
	} {
		var suite Suite
		suite.Command.Line = row.line
		test := Test{Key: Key{Unit: "web/" + row.file, Name: row.name}, Runner: row.runner, Dir: "web"}
		if got := suite.ShortCommand(test); got != row.want {
			t.Errorf("%s:\n got %s\nwant %s", row.runner, got, row.want)
		}
	}
}
