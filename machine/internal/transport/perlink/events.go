package perlink

// Each of the model's events is a [transport.Event].

func (*train) MovesTransfers()     {}
func (*car) MovesTransfers()       {}
func (*beginning) MovesTransfers() {}
func (*transfer) MovesTransfers()  {}
func (*sharing) MovesTransfers()   {}
