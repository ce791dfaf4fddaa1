"""Many runs from one file, their statistics, and the report."""
