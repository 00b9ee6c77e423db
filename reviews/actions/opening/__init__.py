"""Opening a round: admitting a change, placing it on a seat, and storing its packet and roster."""
