"""`python -m migrator` is `bq2lh`."""

from migrator.cli import main

if __name__ == "__main__":
    main()
