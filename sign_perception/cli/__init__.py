"""The `sign-perception` command, with one module for each subcommand."""
