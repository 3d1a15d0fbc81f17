package ir

import "testing"

func TestAPanicInAShareReachesTheCaller(t *testing.T) {
	var ran [3]bool
	defer func() {
		if cause := recover(); cause != "in the last" || ran != [3]bool{true, true, true} {
			t.Errorf("recovered %v after the shares %v", cause, ran)
		}
	}()
	sideBySide(len(ran), func(share int) {
		ran[share] = true
		if share == len(ran)-1 {
			panic("in the last")
		}
	})
}
