"""From a round's facts to its next step and its verdict."""
