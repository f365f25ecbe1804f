// Command hpcsim simulates algorithms on supercomputers. See hpcsim --help.
package main

import "hpcsim"

func main() { hpcsim.Main(hpcsim.Extensions{}) }
