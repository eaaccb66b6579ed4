from tweetsift.cli.main import main

main()
