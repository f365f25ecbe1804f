package maxmin

// Each of the model's events is a [transport.Event].

func (*tracked) MovesTransfers()  {}
func (*splitter) MovesTransfers() {}
func (*short) MovesTransfers()    {}
