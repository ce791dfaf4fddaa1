"""The built-in problems, each on the same contract as a user's."""
