"""A project's rules: the rules file, its sync with the team, and Quibbler's feedback."""
