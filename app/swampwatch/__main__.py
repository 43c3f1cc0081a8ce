from swampwatch.cli import main

if __name__ == "__main__":  # the export's worker processes import this too
    raise SystemExit(main())
