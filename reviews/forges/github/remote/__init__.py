"""GitHub's API and its git server. PyGithub is imported only when a request is made."""
