//go:build !linux

package study

func preferHugePages(int) {}
