"""Problems whose individuals grow into bond graphs."""
