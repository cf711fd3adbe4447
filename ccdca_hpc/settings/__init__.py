"""What users can set: frozen dataclasses, checked once. Free of NumPy, so that --help is quick."""
