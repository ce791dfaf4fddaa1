"""Loading a user's code, and finding all that it depends on."""
