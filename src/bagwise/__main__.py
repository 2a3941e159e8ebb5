"""`python -m bagwise`, for where the `bagwise` script is not on the path."""

from bagwise.cli.app import main

if __name__ == "__main__":
    main()
