"""Every write that a person can ask for. Each takes the actor first, and checks their right to it."""
