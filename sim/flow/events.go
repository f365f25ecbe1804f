package flow

// This method tells package machine that an event only moves transfers along.

func (*ending) MovesTransfers()      {}
func (*repairEvent) MovesTransfers() {}
func (*group) MovesTransfers()       {}
func (*transfer) MovesTransfers()    {}
