from covdash.cli import main

main(prog_name="covdash")
