"""Every method of the DCA family behind one function, `fit.fit_potts`."""
