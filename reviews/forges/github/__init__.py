"""GitHub's API. PyGithub is imported only when a request is made."""
