from polyglot_parity.cli import main

main()
