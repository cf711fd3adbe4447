"""Direct coupling analysis at genome scale."""
