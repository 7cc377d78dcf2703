from matchdeck.cli.main import main

main()
