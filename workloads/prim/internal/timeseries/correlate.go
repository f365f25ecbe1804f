package timeseries

// correlate adds series[j+a] × query[a], for every a, to each dots[j]. It wraps as the DPU does.
func correlate(dots, series, query []int32) {
	if len(dots) > 0 && len(query) > 0 {
		series = series[:len(dots)+len(query)-1]
		done := correlateVectors(dots, series, query)
		correlatePortably(dots[done:], series[done:], query)
	}
}

func correlatePortably(dots, series, query []int32) {
	// Four windows at a time share each load.
	for ; len(dots) >= 4; dots, series = dots[4:], series[4:] {
		d0, d1, d2, d3 := dots[0], dots[1], dots[2], dots[3]
		s0, s1, s2 := series[0], series[1], series[2]
		for a, s3 := range series[3:][:len(query)] {
			q := query[a]
			d0, d1, d2, d3 = d0+s0*q, d1+s1*q, d2+s2*q, d3+s3*q
			s0, s1, s2 = s1, s2, s3
		}
		dots[0], dots[1], dots[2], dots[3] = d0, d1, d2, d3
	}
	for j := range dots {
		for a, q := range query {
			dots[j] += series[j+a] * q
		}
	}
}
