"""Our HDF5 files. The only importer of h5py."""
