"""`python -m plaintree`."""

from plaintree.cli import main

if __name__ == "__main__":
    main()
