from hanmed.cli import main

main()
