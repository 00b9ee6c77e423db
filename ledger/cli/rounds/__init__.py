"""Commands that open a round or act on one."""
