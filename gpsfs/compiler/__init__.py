"""Problems written as plain Python functions, and compiled for their authors."""
