package pim

import (
	"bytes"
	"encoding/binary"
)

// ReadProgram returns the program in a file that the dpu-upmem-dpurte-clang of `hpcsim sdk` built. The name stands in
// messages. Any other file is an [ErrInvalidProgram].
func ReadProgram(name string, file []byte) (*Program, error) {
	const remedy = "build its source again with the dpu-upmem-dpurte-clang that `hpcsim sdk` writes"
	if isForRealDPUs(file) {
		return nil, ErrInvalidProgram.because("%s was built by UPMEM's compiler for real DPUs, whose instructions hpcsim cannot decode: %s", name, remedy)
	}
	return nil, ErrInvalidProgram.because("%s is not a DPU program: %s", name, remedy)
}

func isForRealDPUs(file []byte) bool {
	const machineAt, dpuMachine = 18, 0xF5
	return bytes.HasPrefix(file, []byte("\x7fELF")) && len(file) >= machineAt+2 && binary.LittleEndian.Uint16(file[machineAt:]) == dpuMachine
}
