"""What runs with a project's secrets: shell scripts, Dockerfiles and the workflows of its CI."""
