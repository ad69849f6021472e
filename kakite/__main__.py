"""`python -m kakite`."""

from kakite.cli import main

if __name__ == "__main__":
    main()
