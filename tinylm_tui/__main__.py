from tinylm_tui.cli.main import main

main()
