from mmhybrid.cli import main

main()
