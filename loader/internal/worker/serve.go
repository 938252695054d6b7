package worker

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// MaxMemory is the most that one worker may use, in bytes.
const MaxMemory = 1 << 30

const outOfTime = "out of time"

// order is a job with the processor time that it may take.
type order[Job any] struct {
	Job   Job
	Limit time.Duration
}

// Serve makes this process a worker: it answers jobs from standard input until that closes, and then exits.
func Serve[Job, Result any](handle func(Job) (Result, error)) {
	results := gob.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr // a library that prints must not corrupt a result
	log.SetOutput(io.Discard)
	http.DefaultTransport = offline{}
	debug.SetMaxStack(MaxMemory / 4)
	debug.SetMemoryLimit(MaxMemory / 4 * 3)
	debug.SetGCPercent(400)
	go watchMemory()

	// Reading goes on during a job, so that a worker stuck in a render still ends with its parent.
	jobs := make(chan order[Job])
	go func() {
		for decoder := gob.NewDecoder(os.Stdin); ; {
			var job order[Job]
			if decoder.Decode(&job) != nil {
				os.Exit(0)
			}
			jobs <- job
		}
	}()
	for job := range jobs {
		stop := watchTime(job.Limit)
		result, err := handle(job.Job)
		stop()
		if err == nil {
			err = results.Encode(result)
		}
		if err != nil {
			crash(err.Error())
		}
	}
}

// watchTime ends the process once it has had the processor for so long. It first lets that time pass on the clock too,
// because on many cores the garbage collector makes the two differ.
func watchTime(limit time.Duration) (stop func()) {
	start, done := processorTime(), make(chan struct{})
	go func() {
		for left := limit; left > 0; left = limit - (processorTime() - start) {
			select {
			case <-done:
				return
			case <-time.After(left):
			}
		}
		crash(outOfTime)
	}()
	return func() { done <- struct{}{} }
}

// watchMemory polls, because a limit set in the kernel would not work on macOS and Windows.
func watchMemory() {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(20 * time.Millisecond) {
		metrics.Read(samples)
		if samples[0].Value.Uint64()-samples[1].Value.Uint64() > MaxMemory {
			crash("out of memory")
		}
	}
}

func crash(reason string) {
	fmt.Fprintln(os.Stderr, "\nfatal error: "+reason)
	os.Exit(2)
}

type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("kubetaint does not use the network")
}
