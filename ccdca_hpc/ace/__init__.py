"""The adaptive cluster expansion (Cocco and Monasson 2011; Barton et al. 2016).

State 0 of each site is the reference, whose fields and couplings are zero.
"""
