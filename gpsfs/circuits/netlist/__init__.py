"""A circuit as a netlist: named parts between named nodes. Goals, exports and drawings read it."""
