// Uses the device from goroutines, which the Go runtime interrupts with signals. It is linked against tidy.c.
package main

// void use_device(void);
import "C"

import (
	"fmt"
	"runtime"
	"sync"
)

func main() {
	var workers sync.WaitGroup
	for i := 0; i < 4; i++ {
		workers.Add(1)
		go func() {
			defer workers.Done()
			C.use_device()
			runtime.GC()
			C.use_device()
		}()
	}
	workers.Wait()
	fmt.Println("done")
}
