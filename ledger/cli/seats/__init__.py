"""Commands about what outlives a round: seats, tickets and findings."""
