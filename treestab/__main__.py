from treestab.cli.main import main

main()
