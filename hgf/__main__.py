"""`python -m hgf`, for where the `hgf` command is not on PATH."""

from hgf.cli.main import main

if __name__ == "__main__":
    main()
