package dpucode

// A Routine is a function of the DPU's runtime that the [Machine] carries out and charges for.
type Routine int

// The routines. Their arguments are those of the functions in the SDK's headers.
const (
	ReadMRAM Routine = iota
	WriteMRAM
	Lock
	TryLock
	Unlock
	BarrierWait
	SemaphoreTake
	SemaphoreGive
	Notify
	WaitFor
	Alloc
	AllocAligned
	ResetHeap
	CounterGet
	CounterConfigure
	Copy
	Move
	Fill
	Printf
	Puts
	Putchar
	Fault
	Abort

	// These never reach the machine.
	exit
	checkStack
	taskletNumber
	multiplyBytes
	compareBytes
)

// MostArguments is the most that a routine takes.
const MostArguments = 3

type routine struct {
	Routine
	// library is nil for a routine that is a single instruction.
	library *library
}

// routines are those in the SDK's layout/routines.txt.
var routines = map[string]routine{
	"__builtin_dpu_ldma":   {ReadMRAM, nil},
	"__builtin_dpu_sdma":   {WriteMRAM, nil},
	"__builtin_dpu_tid":    {taskletNumber, nil},
	"__dpu_alloc_aligned":  {AllocAligned, heapLibrary},
	"__dpu_compare_bytes":  {compareBytes, nil},
	"__dpu_fault":          {Fault, nil},
	"__dpu_lock":           {Lock, nil},
	"__dpu_multiply_bytes": {multiplyBytes, nil},
	"__dpu_try_lock":       {TryLock, nil},
	"__dpu_unlock":         {Unlock, nil},
	"abort":                {Abort, nil},
	"barrier_wait":         {BarrierWait, barrierLibrary},
	"check_stack":          {checkStack, nil},
	"exit":                 {exit, nil},
	"handshake_notify":     {Notify, handshakeLibrary},
	"handshake_wait_for":   {WaitFor, handshakeLibrary},
	"mem_alloc":            {Alloc, heapLibrary},
	"mem_reset":            {ResetHeap, heapLibrary},
	"memcpy":               {Copy, copyLibrary},
	"memmove":              {Move, copyLibrary},
	"memset":               {Fill, fillLibrary},
	"perfcounter_config":   {CounterConfigure, counterLibrary},
	"perfcounter_get":      {CounterGet, counterLibrary},
	"printf":               {Printf, printLibrary},
	"putchar":              {Putchar, printLibrary},
	"puts":                 {Puts, printLibrary},
	"sem_give":             {SemaphoreGive, semaphoreLibrary},
	"sem_take":             {SemaphoreTake, semaphoreLibrary},
}
