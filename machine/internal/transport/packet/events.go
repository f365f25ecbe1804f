package packet

// Each of the model's events is a [transport.Event].

func (*segmentEnd) MovesTransfers()  {}
func (*creditLine) MovesTransfers()  {}
func (*localCredit) MovesTransfers() {}
func (*packet) MovesTransfers()      {}
func (*beginning) MovesTransfers()   {}
func (*transfer) MovesTransfers()    {}
func (*ending) MovesTransfers()      {}
func (*output) MovesTransfers()      {}
