"""`python -m sign_perception` is the `sign-perception` command."""

import sys

from sign_perception.cli.main import main

sys.exit(main())
