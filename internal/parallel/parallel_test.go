package parallel

import (
	"fmt"
	"strings"
	"testing"
)

func TestAPanicReachesTheCaller(t *testing.T) {
	var ran [3]bool
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "in the last") || ran != [3]bool{true, true, true} {
			t.Errorf("recovered %q after the shares %v", cause, ran)
		}
	}()
	Do(len(ran), func(share int) {
		ran[share] = true
		if share == len(ran)-1 {
			panic("in the last")
		}
	})
}
