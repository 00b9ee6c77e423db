"""Which observations are one issue, within a round and from round to round."""
