from reqgraph.cli import main

main()
