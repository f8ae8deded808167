from ringside.cli import main

main()
