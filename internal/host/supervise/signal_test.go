package supervise

import (
	"testing"
	"time"
)

func TestHoldsNestWhileTheEndWaits(t *testing.T) {
	release, ended := Hold(), make(chan struct{})
	go whenFree(func() { close(ended) })
	for range 10 {
		time.Sleep(time.Millisecond)
		Hold()()
	}
	select {
	case <-ended:
		t.Fatal("it ended under a hold")
	default:
	}
	release()
	<-ended
}
