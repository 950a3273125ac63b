"""`python -m edge` is the `pupild` command."""

import sys

from edge.cli import main

sys.exit(main())
