"""`python -m montecarlo`."""

from montecarlo.cli import main

if __name__ == "__main__":
    main()
