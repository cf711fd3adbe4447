"""The data and the models fitted to them."""
