from gpsfs.cli.main import main

main(prog_name="gpsfs")
