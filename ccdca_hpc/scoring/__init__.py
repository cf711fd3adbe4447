"""From fitted models to ranked pairs."""
