from ccdca_hpc.cli import main

main()
