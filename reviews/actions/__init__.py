"""The only code that writes. An action takes an actor, then locks, checks, writes, journals and enqueues."""
