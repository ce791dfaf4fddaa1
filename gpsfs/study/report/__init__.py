"""`report.html`, `results.csv`, and the figures and tables as files of their own."""
