"""GitHub: its API, webhooks, pages and routes. PyGithub is imported only when a request is made."""
