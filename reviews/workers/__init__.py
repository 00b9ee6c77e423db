"""The work that runs in the background: rounds, deadlines and deliveries."""
