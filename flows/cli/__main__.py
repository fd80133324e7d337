"""`python -m digitflow.flows.cli`, for where the `digitflow` script is not on the path."""

import sys

from .main import main

sys.exit(main())
