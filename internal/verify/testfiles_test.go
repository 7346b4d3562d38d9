package verify

import "testing"

func TestTestFilesOfEachRunnerAreRecognised(t *testing.T) {
	for file, want := range map[string]bool{
		"shop/tests.py":                              true,
		"shop/tests_views.py":                        true,
		"src/it/java/shop/CartIT.java":               true,
		"src/integrationTest/kotlin/CartSpec.kt":     true,
		"src/cart/tests.rs":                          true,
		"spec/support/login.rb":                      true,
		"src/Cart/CartTest.php":                      true,
		"src/main/java/shop/GIT.java":                false,
		"src/main/java/shop/latest/Testimonial.java": false,
	} {
		if got := (Settings{}).IsTestFile(file); got != want {
			t.Errorf("%s is a test file: %t", file, got)
		}
	}
}
