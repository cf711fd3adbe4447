"""Tables, plots and the page, from finished results."""
